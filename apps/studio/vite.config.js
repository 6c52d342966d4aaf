import { bodyPlans, formats } from 'sinew';
import { defineConfig } from 'vite';

export default defineConfig({
  base: './', // So that the folder works under any path.
  // The page needs these before its worker has started the library. src/tables.d.ts has their types.
  define: { SINEW_BODY_PLANS: JSON.stringify(await bodyPlans()), SINEW_FORMATS: JSON.stringify(await formats()) },
  worker: { format: 'es' },
  build: {
    target: 'es2022',
    outDir: '../../build/packages/studio',
    emptyOutDir: true,
    chunkSizeWarningLimit: 1000, // In kB. Most of it is three.js.
    reportCompressedSize: false,
  },
  server: { host: '127.0.0.1', fs: { allow: ['.', '../../bindings/js'] } },
  preview: { host: '127.0.0.1' },
});
