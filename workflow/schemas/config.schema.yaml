# Generated from src/deferlab/config/ by `make schema`.
$schema: https://json-schema.org/draft/2020-12/schema
$defs:
  AddedMethod:
    additionalProperties: false
    description: A way to defer, besides the paper's six.
    properties:
      name: {minLength: 1, title: Name, type: string}
      score: {minLength: 1, title: Score, type: string}
      class_conditioned: {default: false, title: Class Conditioned, type: boolean}
      label:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Label
    required: [name, score]
    title: AddedMethod
    type: object
  Adni:
    additionalProperties: false
    description: A licence holder's four exports, and the rules for who is in the cohort.
    properties:
      export: {minLength: 1, title: Export, type: string}
      dxsum: {minLength: 1, title: Dxsum, type: string}
      ptdemog: {minLength: 1, title: Ptdemog, type: string}
      adas: {minLength: 1, title: Adas, type: string}
      follow_up: {default: 36, maximum: 36, minimum: 1, title: Follow Up, type: integer}
      keep_reverters: {default: false, title: Keep Reverters, type: boolean}
      visit_column: {default: VISCODE2, minLength: 1, title: Visit Column, type: string}
    required: [export, dxsum, ptdemog, adas]
    title: Adni
    type: object
  Cohort:
    additionalProperties: false
    description: A table of patients. docs/cohort.md explains each key.
    properties:
      name: {minLength: 1, title: Name, type: string}
      description: {default: '', title: Description, type: string}
      file:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: File
      sheet:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Sheet
      encoding:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Encoding
      survset:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Survset
      adni:
        anyOf:
        - {$ref: '#/$defs/Adni'}
        - {type: 'null'}
        default: null
      outcome:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Outcome
      time:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Time
      event:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Event
      horizon:
        anyOf:
        - {type: number}
        - items: {type: number}
          type: array
        title: Horizon
      positive:
        anyOf:
        - {type: string}
        - {type: number}
        - {type: boolean}
        - items:
            anyOf:
            - {type: string}
            - {type: number}
            - {type: boolean}
          type: array
        minItems: 1
        title: Positive
      negative:
        anyOf:
        - {type: string}
        - {type: number}
        - {type: boolean}
        - items:
            anyOf:
            - {type: string}
            - {type: number}
            - {type: boolean}
          type: array
        minItems: 1
        title: Negative
      competing:
        anyOf:
        - {type: string}
        - {type: number}
        - {type: boolean}
        - items:
            anyOf:
            - {type: string}
            - {type: number}
            - {type: boolean}
          type: array
        minItems: 1
        title: Competing
      censored:
        anyOf:
        - enum: [draw, drop]
          type: string
        - {type: 'null'}
        default: null
        title: Censored
      critical:
        anyOf:
        - {type: string}
        - {type: number}
        - {type: boolean}
        - items:
            anyOf:
            - {type: string}
            - {type: number}
            - {type: boolean}
          type: array
        minItems: 1
        title: Critical
      tau:
        anyOf:
        - {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: null
        title: Tau
      id:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Id
      group:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Group
      drop:
        items: {minLength: 1, type: string}
        title: Drop
        type: array
      keep:
        items: {minLength: 1, type: string}
        title: Keep
        type: array
      categorical:
        items: {minLength: 1, type: string}
        title: Categorical
        type: array
      missing:
        anyOf:
        - {type: string}
        - {type: number}
        - {type: boolean}
        - items:
            anyOf:
            - {type: string}
            - {type: number}
            - {type: boolean}
          type: array
        - additionalProperties:
            anyOf:
            - {type: string}
            - {type: number}
            - {type: boolean}
            - items:
                anyOf:
                - {type: string}
                - {type: number}
                - {type: boolean}
              type: array
          type: object
        title: Missing
      images:
        anyOf:
        - {$ref: '#/$defs/ImageFiles'}
        - {type: 'null'}
        default: null
      network:
        anyOf:
        - {$ref: '#/$defs/Head'}
        - {type: 'null'}
        default: null
      limits:
        anyOf:
        - {$ref: '#/$defs/Limits'}
        - {type: 'null'}
        default: null
      by:
        anyOf:
        - {type: string}
        - items: {type: string}
          type: array
        title: By
      external:
        anyOf:
        - {type: string}
        - {$ref: '#/$defs/External'}
        - {type: 'null'}
        default: null
    required: [name]
    title: Cohort
    type: object
  Dense:
    additionalProperties: false
    description: The networks of MC dropout and of the deep ensemble.
    properties:
      hidden:
        items: {minimum: 1, type: integer}
        minItems: 1
        title: Hidden
        type: array
      epochs: {minimum: 1, title: Epochs, type: integer}
      dropout: {exclusiveMaximum: 1, exclusiveMinimum: 0, title: Dropout, type: number}
      passes: {minimum: 2, title: Passes, type: integer}
      ensemble: {minimum: 2, title: Ensemble, type: integer}
    title: Dense
    type: object
  Distribution:
    additionalProperties: false
    description: What a setting is drawn from. A range stops short of its upper bound.
    properties:
      range:
        anyOf:
        - items: {type: integer}
          maxItems: 3
          minItems: 2
          type: array
        - {type: 'null'}
        default: null
        title: Range
      uniform:
        anyOf:
        - items: {type: number}
          maxItems: 2
          minItems: 2
          type: array
        - {type: 'null'}
        default: null
        title: Uniform
      loguniform:
        anyOf:
        - items: {exclusiveMinimum: 0, type: number}
          maxItems: 2
          minItems: 2
          type: array
        - {type: 'null'}
        default: null
        title: Loguniform
    title: Distribution
    type: object
  Download:
    additionalProperties: false
    description: Where a file is downloaded from, and the checksum that it must have.
    properties:
      url: {minLength: 1, title: Url, type: string}
      sha256: {minLength: 1, title: Sha256, type: string}
    required: [url, sha256]
    title: Download
    type: object
  Downloads:
    additionalProperties: false
    description: The files of the image sets.
    properties:
      fashion_train_images: {$ref: '#/$defs/Download'}
      fashion_train_labels: {$ref: '#/$defs/Download'}
      fashion_test_images: {$ref: '#/$defs/Download'}
      fashion_test_labels: {$ref: '#/$defs/Download'}
      kmnist: {$ref: '#/$defs/Download'}
      retina: {$ref: '#/$defs/Download'}
    title: Downloads
    type: object
  Exhibits:
    additionalProperties: false
    description: How figures are drawn. The width is in millimetres.
    properties:
      width:
        anyOf:
        - {maximum: 500, minimum: 50, type: number}
        - {type: 'null'}
        title: Width
      footer: {title: Footer, type: boolean}
    title: Exhibits
    type: object
  External:
    additionalProperties: false
    description: 'Rows that no training sees: a second file, or the rows with some values in a

      column.'
    properties:
      file:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: File
      sheet:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Sheet
      encoding:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Encoding
      column:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: Column
      values:
        anyOf:
        - {type: string}
        - {type: number}
        - {type: boolean}
        - items:
            anyOf:
            - {type: string}
            - {type: number}
            - {type: boolean}
          type: array
        minItems: 1
        title: Values
    title: External
    type: object
  Grid:
    additionalProperties: false
    description: The synthetic conditions, which are every combination of these values.
    properties:
      n:
        items: {maximum: 100000, minimum: 10, type: integer}
        minItems: 1
        title: N
        type: array
      prior:
        items: {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}
        minItems: 1
        title: Prior
        type: array
      d:
        items: {maximum: 100, minimum: 0, type: number}
        minItems: 1
        title: D
        type: array
    title: Grid
    type: object
  Head:
    additionalProperties: false
    description: 'A network in place of the ensemble.


      Its other settings are those of `neural.retina`.'
    properties:
      posterior:
        default: dropout
        enum: [dropout, low_rank, ensemble]
        title: Posterior
        type: string
      hidden:
        anyOf:
        - items: {minimum: 1, type: integer}
          minItems: 1
          type: array
        - {type: 'null'}
        default: null
        title: Hidden
      rank:
        anyOf:
        - {minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Rank
      epochs:
        anyOf:
        - {minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        title: Epochs
      kl_weight: {default: 1, minimum: 0, title: Kl Weight, type: number}
      class_weight:
        anyOf:
        - {const: balanced, type: string}
        - {type: 'null'}
        default: null
        title: Class Weight
      noise:
        anyOf:
        - items: {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}
          minItems: 1
          type: array
        - {type: 'null'}
        default: null
        title: Noise
    title: Head
    type: object
  ImageFiles:
    additionalProperties: false
    description: A column of file names, whose images a frozen ResNet turns into the features.
    properties:
      column: {minLength: 1, title: Column, type: string}
      folder: {default: ., minLength: 1, title: Folder, type: string}
      side: {default: 128, maximum: 1024, minimum: 32, title: Side, type: integer}
      backbone:
        default: resnet18
        enum: [resnet18, resnet50]
        title: Backbone
        type: string
    required: [column]
    title: ImageFiles
    type: object
  Limits:
    additionalProperties: false
    description: 'What the fitted model''s cut-offs must keep, and the share held back to set

      them.'
    properties:
      missed:
        anyOf:
        - {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: null
        title: Missed
      false_alarm:
        anyOf:
        - {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: null
        title: False Alarm
      confidence: {default: 0.95, exclusiveMaximum: 1, exclusiveMinimum: 0, title: Confidence, type: number}
      share: {default: 0.33, exclusiveMaximum: 1, exclusiveMinimum: 0, title: Share, type: number}
      by:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        title: By
    title: Limits
    type: object
  Network:
    additionalProperties: false
    description: An experiment's low-rank network, and how many times it is trained.
    properties:
      hidden:
        items: {minimum: 1, type: integer}
        minItems: 1
        title: Hidden
        type: array
      rank: {minimum: 1, title: Rank, type: integer}
      batch: {minimum: 1, title: Batch, type: integer}
      epochs: {minimum: 1, title: Epochs, type: integer}
      members: {minimum: 2, title: Members, type: integer}
      seeds: {ge: 0, title: Seeds, type: integer}
    title: Network
    type: object
  Neural:
    additionalProperties: false
    description: The second paper's experiments on images.
    properties:
      data: {minLength: 1, title: Data, type: string}
      sources: {$ref: '#/$defs/Downloads'}
      train_images: {minimum: 1, title: Train Images, type: integer}
      test_images: {minimum: 1, title: Test Images, type: integer}
      kl_weights:
        items: {minimum: 0, type: number}
        minItems: 1
        title: Kl Weights
        type: array
      noise:
        items: {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}
        minItems: 1
        title: Noise
        type: array
      shift: {$ref: '#/$defs/Network'}
      end_to_end: {$ref: '#/$defs/Network'}
      frozen: {$ref: '#/$defs/Network'}
      retina: {$ref: '#/$defs/Network'}
      grades: {$ref: '#/$defs/Network'}
      dense: {$ref: '#/$defs/Dense'}
    title: Neural
    type: object
  PerClass:
    additionalProperties: false
    description: The second paper's experiments on clinical tables.
    properties:
      cohort: {$ref: '#/$defs/Cohort'}
      seeds: {minimum: 2, title: Seeds, type: integer}
      splits_per_seed: {minimum: 1, title: Splits Per Seed, type: integer}
      noise:
        items: {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}
        minItems: 1
        title: Noise
        type: array
    title: PerClass
    type: object
  Search:
    additionalProperties: false
    description: The random search for each member's settings.
    properties:
      candidates: {minimum: 1, title: Candidates, type: integer}
      folds: {minimum: 2, title: Folds, type: integer}
      repeats: {minimum: 1, title: Repeats, type: integer}
      seed: {exclusiveMaximum: 4294967296, minimum: 0, title: Seed, type: integer}
      score:
        enum: [continuous, hard]
        title: Score
        type: string
    title: Search
    type: object
  Stress:
    additionalProperties: false
    description: The factors that the study `stress` tries, one axis at a time.
    properties:
      threshold:
        items: {maximum: 100, minimum: 0.01, type: number}
        minItems: 1
        title: Threshold
        type: array
      prevalence:
        items: {maximum: 100, minimum: 0.01, type: number}
        minItems: 1
        title: Prevalence
        type: array
      slope:
        items: {maximum: 100, minimum: 0.01, type: number}
        minItems: 1
        title: Slope
        type: array
    title: Stress
    type: object
  Verify:
    additionalProperties: false
    description: Which archived members the target `verify` trains again.
    properties:
      members: {minimum: 1, title: Members, type: integer}
      seed: {exclusiveMaximum: 4294967296, minimum: 0, title: Seed, type: integer}
    title: Verify
    type: object
additionalProperties: false
description: The config of the deferlab workflow. config/README.md explains each key.
properties:
  format_version: {minimum: 1, title: Format Version, type: integer}
  preset: {minLength: 1, title: Preset, type: string}
  engine:
    enum: [fast, stock]
    title: Engine
    type: string
  fan_out:
    enum: [member, model, dataset, row]
    title: Fan Out
    type: string
  only:
    anyOf:
    - {type: string}
    - {type: integer}
    - items:
        anyOf:
        - {type: string}
        - {type: integer}
      type: array
    title: Only
  threads: {minimum: 1, title: Threads, type: integer}
  predictions:
    enum: [train, archive]
    title: Predictions
    type: string
  archive:
    anyOf:
    - {minLength: 1, type: string}
    - {type: 'null'}
    title: Archive
  results:
    anyOf:
    - {minLength: 1, type: string}
    - {type: 'null'}
    title: Results
  container: {minLength: 1, title: Container, type: string}
  grid: {$ref: '#/$defs/Grid'}
  generator:
    anyOf:
    - {minLength: 1, type: string}
    - {type: 'null'}
    title: Generator
  replicates: {maximum: 1000, minimum: 1, title: Replicates, type: integer}
  cohorts:
    items: {$ref: '#/$defs/Cohort'}
    title: Cohorts
    type: array
  seed: {exclusiveMaximum: 4294967296, minimum: 0, title: Seed, type: integer}
  splits: {maximum: 10000, minimum: 1, title: Splits, type: integer}
  learners:
    additionalProperties: {minLength: 1, type: string}
    propertyNames: {minLength: 1}
    title: Learners
    type: object
  models:
    items: {minLength: 1, type: string}
    minItems: 1
    title: Models
    type: array
  calibration_folds: {minimum: 2, title: Calibration Folds, type: integer}
  model_seed: {exclusiveMaximum: 4294967296, minimum: 0, title: Model Seed, type: integer}
  search: {$ref: '#/$defs/Search'}
  spaces:
    additionalProperties:
      additionalProperties:
        anyOf:
        - {$ref: '#/$defs/Distribution'}
        - items: {}
          type: array
        - {type: string}
        - {type: number}
        - {type: boolean}
        - {type: 'null'}
      propertyNames: {minLength: 1}
      type: object
    propertyNames: {minLength: 1}
    title: Spaces
    type: object
  round_probabilities:
    anyOf:
    - {minimum: 1, type: integer}
    - {type: 'null'}
    title: Round Probabilities
  methods:
    items: {$ref: '#/$defs/AddedMethod'}
    title: Methods
    type: array
  reference: {minLength: 1, title: Reference, type: string}
  rates:
    items: {maximum: 1, minimum: 0, type: number}
    minItems: 2
    title: Rates
    type: array
  headline_rate: {exclusiveMaximum: 1, exclusiveMinimum: 0, title: Headline Rate, type: number}
  resamples: {maximum: 1000000, minimum: 1, title: Resamples, type: integer}
  bootstrap_seed: {exclusiveMaximum: 4294967296, minimum: 0, title: Bootstrap Seed, type: integer}
  point_estimate:
    enum: [full_sample, bootstrap_mean]
    title: Point Estimate
    type: string
  asymmetry_bins:
    enum: [deciles, fixed_width]
    title: Asymmetry Bins
    type: string
  exhibits: {$ref: '#/$defs/Exhibits'}
  stress: {$ref: '#/$defs/Stress'}
  per_class: {$ref: '#/$defs/PerClass'}
  neural: {$ref: '#/$defs/Neural'}
  verify: {$ref: '#/$defs/Verify'}
title: Config
type: object
