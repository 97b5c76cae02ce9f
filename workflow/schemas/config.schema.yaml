# Generated from src/deferlab/config/ by `make reference`.
$schema: https://json-schema.org/draft/2020-12/schema
$defs:
  AddedMethod:
    additionalProperties: false
    description: A way to defer, besides the paper's six.
    properties:
      name: {description: 'The method''s name in the CSV files, and for the key `reference`.', minLength: 1,
        title: Name, type: string}
      score: {description: 'One of `h_total`, `h_tau`, `margin`, `random`, `variance`, `c_sum` and `n_predictions`,
          or your own function as `module:function`.', minLength: 1, title: Score, type: string}
      class_conditioned: {default: false, description: Whether to defer the same share of each predicted
          class., title: Class Conditioned, type: boolean}
      label:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        description: The method's name in figures and reports.
        title: Label
    required: [name, score]
    title: AddedMethod
    type: object
  Adni:
    additionalProperties: false
    description: A licence holder's four exports, and the rules for who is in the cohort.
    properties:
      export: {description: 'The file of ages, clinical scores and genotypes.', minLength: 1, title: Export,
        type: string}
      dxsum: {description: The file of diagnoses., minLength: 1, title: Dxsum, type: string}
      ptdemog: {description: The file of sex and education., minLength: 1, title: Ptdemog, type: string}
      adas: {description: The file of ADAS scores., minLength: 1, title: Adas, type: string}
      follow_up: {default: 36, description: The month to which a subject must be followed to count as
          negative., maximum: 36, minimum: 1, title: Follow Up, type: integer}
      keep_reverters: {default: false, description: Whether to keep the subjects whose diagnosis returns
          to normal., title: Keep Reverters, type: boolean}
      visit_column: {default: VISCODE2, description: The column of visit codes in the file of diagnoses.,
        minLength: 1, title: Visit Column, type: string}
    required: [export, dxsum, ptdemog, adas]
    title: Adni
    type: object
  Cohort:
    additionalProperties: false
    description: A table of patients, and what each of its columns is for.
    properties:
      name: {description: The cohort's name in the report. Its files take the name's letters and digits.,
        minLength: 1, title: Name, type: string}
      description: {default: '', description: 'A line about the cohort, for the report.', title: Description,
        type: string}
      file:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        description: The table, as a path from the folder that you run in.
        title: File
      sheet:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        description: The workbook's sheet, if several have the columns.
        title: Sheet
      encoding:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        description: The encoding of a text file that is not Unicode.
        title: Encoding
      survset:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        description: In place of `file`, the name of a cohort in the SurvSet package.
        title: Survset
      adni:
        anyOf:
        - {$ref: '#/$defs/Adni'}
        - {type: 'null'}
        default: null
        description: In place of `file`, four exports from ADNI.
      outcome:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        description: The column of outcomes.
        title: Outcome
      time:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        description: In place of `outcome`, the column of follow-up times. It needs `event` and `horizon`.
        title: Time
      event:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        description: The column that says how follow-up ended.
        title: Event
      horizon:
        anyOf:
        - {type: number}
        - items: {type: number}
          type: array
        description: The time by which an event counts. Several horizons make several classes.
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
        description: The labels that mean the outcome. 1, yes and true need not be named.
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
        description: The labels that mean no outcome or, with `time`, a censored patient.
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
        description: The labels of events after which the outcome cannot happen.
        minItems: 1
        title: Competing
      censored:
        anyOf:
        - enum: [draw, drop]
          type: string
        - {type: 'null'}
        default: null
        description: '`draw` keeps a fair sample of the patients, and is the default. `drop` leaves out
          only the censored, which inflates every risk.'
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
        description: The classes that must not be missed. The cohort then gets the analysis by class.
          It cannot have `tau`, `by` or `limits`, nor, beside `outcome`, `positive` or `negative`.
        minItems: 1
        title: Critical
      tau:
        anyOf:
        - {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: null
        description: The threshold. With null, it is the prevalence.
        title: Tau
      id:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        description: The column of IDs.
        title: Id
      group:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        description: The column that says whose row it is, if a patient can have several rows.
        title: Group
      drop:
        description: The columns that are not features.
        items: {minLength: 1, type: string}
        title: Drop
        type: array
      keep:
        description: The columns to use although they look like an ID, a date or the outcome.
        items: {minLength: 1, type: string}
        title: Keep
        type: array
      categorical:
        description: The columns whose numbers are categories.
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
        description: The values that mean unknown, as a list for all columns or as a map by column.
        title: Missing
      images:
        anyOf:
        - {$ref: '#/$defs/ImageFiles'}
        - {type: 'null'}
        default: null
        description: Takes the features from an image for each row.
      network:
        anyOf:
        - {$ref: '#/$defs/Head'}
        - {type: 'null'}
        default: null
        description: Trains a neural network in place of the ensemble.
      limits:
        anyOf:
        - {$ref: '#/$defs/Limits'}
        - {type: 'null'}
        default: null
        description: The limits that the fitted model's cut-offs must keep.
      by:
        anyOf:
        - {type: string}
        - items: {type: string}
          type: array
        description: The columns of subgroups to report by. They stay features unless they are under `drop`.
        title: By
      external:
        anyOf:
        - {type: string}
        - {$ref: '#/$defs/External'}
        - {type: 'null'}
        default: null
        description: Patients whom no training sees, as a file's path or a map. They test the fitted model
          or, with `network`, are the shifted cases. Beside `critical` or `images`, this needs `network`.
    required: [name]
    title: Cohort
    type: object
  Dense:
    additionalProperties: false
    description: The networks of MC dropout and of the deep ensemble.
    properties:
      hidden:
        description: The widths of the hidden layers.
        items: {minimum: 1, type: integer}
        minItems: 1
        title: Hidden
        type: array
      epochs: {description: The passes over the training images., minimum: 1, title: Epochs, type: integer}
      dropout: {description: The share of the units that MC dropout switches off., exclusiveMaximum: 1,
        exclusiveMinimum: 0, title: Dropout, type: number}
      passes: {description: How many predictions MC dropout makes for each image., minimum: 2, title: Passes,
        type: integer}
      ensemble: {description: The number of networks in the deep ensemble., minimum: 2, title: Ensemble,
        type: integer}
    title: Dense
    type: object
  Distribution:
    additionalProperties: false
    description: A distribution from which one setting of a learner is drawn.
    properties:
      range:
        anyOf:
        - items: {type: integer}
          maxItems: 3
          minItems: 2
          type: array
        - {type: 'null'}
        default: null
        description: Whole numbers, as start, stop and an optional step. The stop is left out.
        title: Range
      uniform:
        anyOf:
        - items: {type: number}
          maxItems: 2
          minItems: 2
          type: array
        - {type: 'null'}
        default: null
        description: Any number from a low to a high bound.
        title: Uniform
      loguniform:
        anyOf:
        - items: {exclusiveMinimum: 0, type: number}
          maxItems: 2
          minItems: 2
          type: array
        - {type: 'null'}
        default: null
        description: Any number from a low to a high bound, uniform in its logarithm.
        title: Loguniform
    title: Distribution
    type: object
  Download:
    additionalProperties: false
    description: Where a file is downloaded from, and the checksum that it must have.
    properties:
      url: {description: The file's address., minLength: 1, title: Url, type: string}
      sha256: {description: 'The file''s checksum. For Fashion-MNIST, it is that of the unpacked values,
          without their header.', minLength: 1, title: Sha256, type: string}
    required: [url, sha256]
    title: Download
    type: object
  Downloads:
    additionalProperties: false
    description: The files of the image sets.
    properties:
      fashion_train_images: {$ref: '#/$defs/Download', description: Fashion-MNIST's training images.}
      fashion_train_labels: {$ref: '#/$defs/Download', description: Their labels.}
      fashion_test_images: {$ref: '#/$defs/Download', description: Fashion-MNIST's test images.}
      fashion_test_labels: {$ref: '#/$defs/Download', description: Their labels.}
      kmnist: {$ref: '#/$defs/Download', description: KMNIST's test images.}
      retina: {$ref: '#/$defs/Download', description: All of RetinaMNIST.}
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
        description: The figures' width in millimetres. With null, each has its own.
        title: Width
      footer: {description: Whether each figure has a line that says how it was made., title: Footer,
        type: boolean}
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
        description: A second file, with the same columns as the cohort.
        title: File
      sheet:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        description: The sheet of that file, if it is a workbook.
        title: Sheet
      encoding:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        description: The encoding of that file, if it is not Unicode.
        title: Encoding
      column:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        description: In place of a file, the column that marks the external rows. It is then not a feature.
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
        description: The values of that column that make a row external.
        minItems: 1
        title: Values
    title: External
    type: object
  Grid:
    additionalProperties: false
    description: The synthetic conditions, which are every combination of these values.
    properties:
      n:
        description: The numbers of patients.
        items: {maximum: 100000, minimum: 10, type: integer}
        minItems: 1
        title: N
        type: array
      prior:
        description: The prevalences, which are the shares of the patients who are positive.
        items: {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}
        minItems: 1
        title: Prior
        type: array
      d:
        description: The separations of the two classes. A larger one is easier to learn.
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
        description: How the network's members are made to differ.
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
        description: The widths of the hidden layers. With null, they are those of `neural.retina` for
          `low_rank`, and else those of `neural.dense`.
        title: Hidden
      rank:
        anyOf:
        - {minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        description: The rank of the weight matrices of `low_rank`. With null, it is that of `neural.retina`.
        title: Rank
      epochs:
        anyOf:
        - {minimum: 1, type: integer}
        - {type: 'null'}
        default: null
        description: The passes over the training data. The default is taken as for `hidden`.
        title: Epochs
      kl_weight: {default: 1, description: The weight of the KL term in the loss of `low_rank`., minimum: 0,
        title: Kl Weight, type: number}
      class_weight:
        anyOf:
        - {const: balanced, type: string}
        - {type: 'null'}
        default: null
        description: With `balanced`, every class counts alike in training, so the probabilities need
          no scaling by prevalence.
        title: Class Weight
      noise:
        anyOf:
        - items: {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}
          minItems: 1
          type: array
        - {type: 'null'}
        default: null
        description: The shares of the training labels to redraw. Each trains five more networks.
        title: Noise
    title: Head
    type: object
  ImageFiles:
    additionalProperties: false
    description: A column of file names, whose images a frozen ResNet turns into the features.
    properties:
      column: {description: The column with each image's file name., minLength: 1, title: Column, type: string}
      folder: {default: ., description: The folder that holds the images., minLength: 1, title: Folder,
        type: string}
      side: {default: 128, description: 'The side of the square to which each image is stretched, in pixels.',
        maximum: 1024, minimum: 32, title: Side, type: integer}
      backbone:
        default: resnet18
        description: The frozen network that turns an image into 512 or 2,048 features.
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
        description: The largest share of the positives that may be cleared.
        title: Missed
      false_alarm:
        anyOf:
        - {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}
        - {type: 'null'}
        default: null
        description: The largest share of the negatives that may be flagged.
        title: False Alarm
      confidence: {default: 0.95, description: The probability with which all the limits must hold., exclusiveMaximum: 1,
        exclusiveMinimum: 0, title: Confidence, type: number}
      share: {default: 0.33, description: The share of the patients who are held back to set the cut-offs.,
        exclusiveMaximum: 1, exclusiveMinimum: 0, title: Share, type: number}
      by:
        anyOf:
        - {minLength: 1, type: string}
        - {type: 'null'}
        default: null
        description: A column of subgroups. The limits then hold in each subgroup.
        title: By
    title: Limits
    type: object
  Network:
    additionalProperties: false
    description: An experiment's low-rank network, and how many times it is trained.
    properties:
      hidden:
        description: The widths of the hidden layers.
        items: {minimum: 1, type: integer}
        minItems: 1
        title: Hidden
        type: array
      rank: {description: The rank of each weight matrix., minimum: 1, title: Rank, type: integer}
      batch: {description: The images in one step of training., minimum: 1, title: Batch, type: integer}
      epochs: {description: The passes over the training images., minimum: 1, title: Epochs, type: integer}
      members: {description: How many sets of weights are drawn to predict with., minimum: 2, title: Members,
        type: integer}
      seeds: {description: 'How many times it is trained. 0 leaves out `shift`, `end_to_end` or `frozen`.',
        ge: 0, title: Seeds, type: integer}
    title: Network
    type: object
  Neural:
    additionalProperties: false
    description: The experiments of Toure and Stephens, on images.
    properties:
      data: {description: 'The folder in which the image sets are looked for, and saved.', minLength: 1,
        title: Data, type: string}
      sources: {$ref: '#/$defs/Downloads', description: Where each image set is downloaded from.}
      train_images: {description: How many of Fashion-MNIST's training images are used., minimum: 1, title: Train
          Images, type: integer}
      test_images: {description: How many test images of Fashion-MNIST and of KMNIST are used., minimum: 1,
        title: Test Images, type: integer}
      kl_weights:
        description: The weights of the KL term with which each low-rank network is trained.
        items: {minimum: 0, type: number}
        minItems: 1
        title: Kl Weights
        type: array
      noise:
        description: The shares of the training labels to redraw at random.
        items: {exclusiveMaximum: 1, exclusiveMinimum: 0, type: number}
        minItems: 1
        title: Noise
        type: array
      shift: {$ref: '#/$defs/Network', description: The network that tells Fashion-MNIST from KMNIST.}
      end_to_end: {$ref: '#/$defs/Network', description: The network that is trained on pixels under label
          noise.}
      frozen: {$ref: '#/$defs/Network', description: The network that is trained on a ResNet's features
          under label noise.}
      retina: {$ref: '#/$defs/Network', description: The network that defers on RetinaMNIST.}
      grades: {$ref: '#/$defs/Network', description: The network that defers on four grades of Fashion-MNIST.}
      dense: {$ref: '#/$defs/Dense', description: The sizes of the networks of MC dropout and of the deep
          ensemble.}
    title: Neural
    type: object
  PerClass:
    additionalProperties: false
    description: The experiments of Toure and Stephens, on clinical tables.
    properties:
      cohort: {$ref: '#/$defs/Cohort', description: The cohort on which deferral is tried. It must name
          `critical` classes.}
      seeds: {description: How many times the experiments on shift and on label noise are repeated., minimum: 2,
        title: Seeds, type: integer}
      splits_per_seed: {description: How many splits each of those repeats trains on., minimum: 1, title: Splits
          Per Seed, type: integer}
      noise:
        description: The shares of the training labels to redraw at random.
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
      candidates: {description: How many random settings are tried., minimum: 1, title: Candidates, type: integer}
      folds: {description: The folds of the cross-validation that scores each candidate., minimum: 2,
        title: Folds, type: integer}
      repeats: {description: How many times that cross-validation is repeated., minimum: 1, title: Repeats,
        type: integer}
      seed: {description: The seed of the search., exclusiveMaximum: 4294967296, minimum: 0, title: Seed,
        type: integer}
      score:
        description: Whether average precision is taken of `continuous` scores, or of `hard` predictions
          of 0 and 1.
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
        description: The factors on the odds of the threshold.
        items: {maximum: 100, minimum: 0.01, type: number}
        minItems: 1
        title: Threshold
        type: array
      prevalence:
        description: The factors on the odds of being positive.
        items: {maximum: 100, minimum: 0.01, type: number}
        minItems: 1
        title: Prevalence
        type: array
      slope:
        description: The factors on the log-odds of each probability.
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
      members: {description: How many members of each learner are trained again., minimum: 1, title: Members,
        type: integer}
      seed: {description: The seed that picks them., exclusiveMaximum: 4294967296, minimum: 0, title: Seed,
        type: integer}
    title: Verify
    type: object
additionalProperties: false
description: The config of the deferlab workflow.
properties:
  format_version: {description: The version of the config's format., minimum: 1, title: Format Version,
    type: integer}
  preset: {description: 'The set of values to start from: `quick`, `paper`, `as_published` or `smoke`.',
    minLength: 1, title: Preset, type: string}
  engine:
    description: Whether to train with deferlab's compiled learners, or with `stock` scikit-learn and
      XGBoost.
    enum: [fast, stock]
    title: Engine
    type: string
  fan_out:
    description: What one training job trains. A `row` is the synthetic data sets of one size and prevalence.
      It changes no prediction.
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
    description: The data sets, learners and splits to run or to force, each of which may be a pattern.
      With none, all are run.
    title: Only
  threads: {description: 'The most cores that one training job may use, unless `fan_out` is `member`.',
    minimum: 1, title: Threads, type: integer}
  predictions:
    description: Whether to train the members, or to read their stored predictions.
    enum: [train, archive]
    title: Predictions
    type: string
  archive:
    anyOf:
    - {minLength: 1, type: string}
    - {type: 'null'}
    description: The folder of stored predictions. With null, it is the shipped one.
    title: Archive
  results:
    anyOf:
    - {minLength: 1, type: string}
    - {type: 'null'}
    description: The folder to write to. With null, it is `results/<preset>`, or `results/<preset>-archive`
      for stored predictions.
    title: Results
  container: {description: The image for Snakemake's `--sdm apptainer`., minLength: 1, title: Container,
    type: string}
  grid: {$ref: '#/$defs/Grid', description: 'The synthetic data sets, which are every combination of three
      lists.'}
  generator:
    anyOf:
    - {minLength: 1, type: string}
    - {type: 'null'}
    description: Your own function that draws each synthetic data set, as `module:function`.
    title: Generator
  replicates: {description: 'How many times each synthetic data set is drawn, and each cohort trained.',
    maximum: 1000, minimum: 1, title: Replicates, type: integer}
  cohorts:
    description: The tables of real patients to study.
    items: {$ref: '#/$defs/Cohort'}
    title: Cohorts
    type: array
  seed: {description: 'Any value but 0 draws other synthetic data, splits, searches and models. It needs
      training, and does not affect the target `neural`.', exclusiveMaximum: 4294967296, minimum: 0, title: Seed,
    type: integer}
  splits: {description: The number of splits into 80% for training and 20% for testing. The first 30 have
      the authors' seeds., maximum: 10000, minimum: 1, title: Splits, type: integer}
  learners:
    additionalProperties: {minLength: 1, type: string}
    description: 'Your own scikit-learn classifiers, each as `name: module:object`.'
    propertyNames: {minLength: 1}
    title: Learners
    type: object
  models:
    description: 'The learners to train: any of the five built in, and of your own.'
    items: {minLength: 1, type: string}
    minItems: 1
    title: Models
    type: array
  calibration_folds: {description: The folds in which each member is calibrated. Their predictions are
      averaged., minimum: 2, title: Calibration Folds, type: integer}
  model_seed: {description: The seed of every learner., exclusiveMaximum: 4294967296, minimum: 0, title: Model
      Seed, type: integer}
  search: {$ref: '#/$defs/Search', description: How each member's settings are searched for.}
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
    description: A map from each learner to its settings. A setting is a value, a list to choose from,
      or a distribution.
    propertyNames: {minLength: 1}
    title: Spaces
    type: object
  round_probabilities:
    anyOf:
    - {minimum: 1, type: integer}
    - {type: 'null'}
    description: The decimals to which the members' probabilities are rounded before pooling. With null,
      they are not rounded.
    title: Round Probabilities
  methods:
    description: Ways to defer that are added to the paper's six.
    items: {$ref: '#/$defs/AddedMethod'}
    title: Methods
    type: array
  reference: {description: 'The method that the report leads with, and that Table S1 tests against.',
    minLength: 1, title: Reference, type: string}
  rates:
    description: The shares of the patients that are deferred. They must include 0.
    items: {maximum: 1, minimum: 0, type: number}
    minItems: 2
    title: Rates
    type: array
  headline_rate: {description: The share deferred in the main finding and in Figs 3 and 4. The curves
      mark it in grey., exclusiveMaximum: 1, exclusiveMinimum: 0, title: Headline Rate, type: number}
  resamples: {description: The number of bootstrap resamples., maximum: 1000000, minimum: 1, title: Resamples,
    type: integer}
  bootstrap_seed: {description: The seed of the bootstrap., exclusiveMaximum: 4294967296, minimum: 0,
    title: Bootstrap Seed, type: integer}
  point_estimate:
    description: Which estimate Tables 2 and D3 show.
    enum: [full_sample, bootstrap_mean]
    title: Point Estimate
    type: string
  asymmetry_bins:
    description: How the asymmetry test groups the patients. The authors' code has `fixed_width`.
    enum: [deciles, fixed_width]
    title: Asymmetry Bins
    type: string
  exhibits: {$ref: '#/$defs/Exhibits', description: How the figures are drawn.}
  stress: {$ref: '#/$defs/Stress', description: What the stress study changes. Each factor lies between
      0.01 and 100.}
  per_class: {$ref: '#/$defs/PerClass', description: The experiments of Toure and Stephens on clinical
      tables.}
  neural: {$ref: '#/$defs/Neural', description: The experiments of Toure and Stephens on images.}
  verify: {$ref: '#/$defs/Verify', description: Which stored members the target `verify` trains again.}
title: Config
type: object
