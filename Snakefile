# The workflow is where Snakemake's tools look for it, and a module should name that
# file.


include: "workflow/Snakefile"


# An included file's default target does not count.
workflow.default_target = "all"
