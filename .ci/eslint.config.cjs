const { configs } = require("@eslint/js");

module.exports = [configs.recommended, { languageOptions: { globals: { process: "readonly", __dirname: "readonly" } } }];
