// The library's tables, which vite.config.js puts into the page when it is built.
declare const SINEW_BODY_PLANS: import('sinew').BodyPlan[];
declare const SINEW_FORMATS: import('sinew').FormatInfo[];
