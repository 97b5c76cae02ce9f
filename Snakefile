from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/train.smk"


rule all:
    input:
        expand(f"{RESULTS}/pooled/{{dataset}}.parquet", dataset=CONDITIONS),
    default_target: True
