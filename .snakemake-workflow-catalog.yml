usage:
  mandatory-flags:
    desc: >-
      No flag is needed, but the library deferlab must be installed beside Snakemake:
      give `pip install` this repository.
    flags: ""
  software-stack-deployment:
    conda: true
    # The image is not published. docs/cluster.md says how to build it.
    apptainer: false
    apptainer+conda: false
  report: true
