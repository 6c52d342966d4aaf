// The studio is built from the npm package's folder, so that folder's packages are always installed.
export { default } from '../../bindings/js/eslint.config.js';
