$schema: https://json-schema.org/draft/2020-12/schema
description: The resolved config. config/README.md explains each key.
type: object
additionalProperties: false
properties:
  format_version: {type: integer, minimum: 1}
  preset: {type: string}
  engine: {enum: [fast, stock]}
  fan_out: {enum: [member, model, dataset]}
  threads: {$ref: "#/$defs/count"}
  predictions: {enum: [train, archive]}
  archive: {type: [string, "null"]}
  container: {type: string}
  grid:
    type: object
    additionalProperties: false
    properties:
      n: {$ref: "#/$defs/set", items: {type: integer, minimum: 10, maximum: 100000}}
      prior: {$ref: "#/$defs/set", items: {$ref: "#/$defs/share"}}
      d: {$ref: "#/$defs/set", items: {type: number, minimum: 0, maximum: 100}}
  cohorts: {type: array, items: {$ref: "#/$defs/cohort"}}
  splits: {$ref: "#/$defs/count"}
  models: {$ref: "#/$defs/set", items: {enum: [xgboost, random_forest, extra_trees, logistic, svc]}}
  calibration_folds: {type: integer, minimum: 2}
  model_seed: {$ref: "#/$defs/seed"}
  search:
    type: object
    additionalProperties: false
    properties:
      candidates: {$ref: "#/$defs/count"}
      folds: {type: integer, minimum: 2}
      repeats: {$ref: "#/$defs/count"}
      seed: {$ref: "#/$defs/seed"}
      score: {enum: [continuous, hard]}
  spaces:
    type: object
    additionalProperties: false
    properties:
      xgboost: {$ref: "#/$defs/space"}
      random_forest: {$ref: "#/$defs/space"}
      extra_trees: {$ref: "#/$defs/space"}
      logistic: {$ref: "#/$defs/space"}
      svc: {$ref: "#/$defs/space"}
  round_probabilities: {type: [integer, "null"], minimum: 1}
  rates: {$ref: "#/$defs/set", minItems: 2, items: {type: number, minimum: 0, maximum: 1}}
  resamples: {$ref: "#/$defs/count"}
  bootstrap_seed: {$ref: "#/$defs/seed"}
  point_estimate: {enum: [full_sample, bootstrap_mean]}
  asymmetry_bins: {enum: [deciles, fixed_width]}
  per_class:
    type: object
    additionalProperties: false
    properties:
      cohort: {$ref: "#/$defs/cohort", required: [critical]}
      seeds: {type: integer, minimum: 2}
      splits_per_seed: {$ref: "#/$defs/count"}
      noise: {$ref: "#/$defs/set", items: {$ref: "#/$defs/share"}}
  verify:
    type: object
    additionalProperties: false
    properties:
      members: {$ref: "#/$defs/count"}
      seed: {$ref: "#/$defs/seed"}

$defs:
  count: {type: integer, minimum: 1}
  seed: {type: integer, minimum: 0, maximum: 4294967295}
  share: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  set: {type: array, minItems: 1, uniqueItems: true}
  bounds: {type: array, minItems: 2, maxItems: 2, items: {type: number}}
  text: {type: string, minLength: 1}
  columns: {type: array, items: {$ref: "#/$defs/text"}}
  labels: {type: [string, number, boolean, array], minItems: 1, items: {type: [string, number, boolean]}}

  space:
    type: object
    additionalProperties:
      minItems: 1
      items: {type: [string, number, boolean, "null"]}
      minProperties: 1
      maxProperties: 1
      additionalProperties: false
      properties:
        range: {type: array, minItems: 2, maxItems: 3, items: {type: integer}}
        uniform: {$ref: "#/$defs/bounds"}
        loguniform: {$ref: "#/$defs/bounds", items: {exclusiveMinimum: 0}}

  cohort:
    type: object
    additionalProperties: false
    required: [name]
    dependentRequired:
      time: [event, horizon]
      event: [time, horizon]
      horizon: [time, event]
    properties:
      name: {$ref: "#/$defs/text"}
      description: {type: string}
      file: {$ref: "#/$defs/text"}
      sheet: {$ref: "#/$defs/text"}
      survset: {$ref: "#/$defs/text"}
      adni:
        type: object
        additionalProperties: false
        required: [export, dxsum, ptdemog, adas]
        properties:
          export: {$ref: "#/$defs/text"}
          dxsum: {$ref: "#/$defs/text"}
          ptdemog: {$ref: "#/$defs/text"}
          adas: {$ref: "#/$defs/text"}
          follow_up: {type: integer, minimum: 1, maximum: 36}
          keep_reverters: {type: boolean}
      outcome: {$ref: "#/$defs/text"}
      positive: {$ref: "#/$defs/labels"}
      negative: {$ref: "#/$defs/labels"}
      critical: {$ref: "#/$defs/labels"}
      time: {$ref: "#/$defs/text"}
      event: {$ref: "#/$defs/text"}
      horizon:
        type: [number, array]
        exclusiveMinimum: 0
        minItems: 1
        uniqueItems: true
        items: {type: number, exclusiveMinimum: 0}
      id: {$ref: "#/$defs/text"}
      group: {$ref: "#/$defs/text"}
      drop: {$ref: "#/$defs/columns"}
      categorical: {$ref: "#/$defs/columns"}
      missing:
        type: [string, number, array, object]
        items: {type: [string, number]}
        additionalProperties: {$ref: "#/$defs/labels"}
      tau: {$ref: "#/$defs/share"}
