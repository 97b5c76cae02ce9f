# Copy this file, add only the keys that you want to change, and give it as --configfile.
# defaults.yaml has every key, and docs/config.md explains them.
format_version: 1
preset: quick

# For example:
# seed: 7
# models: [logistic, xgboost]
