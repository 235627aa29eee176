# shellcheck shell=bash
# Every job reads this file from the work folder's pbs/ before it starts harvester: the scripts
# beside it, and the jobs of `harvester submit`.

# ---- Your site's modules or environment go here. For example: ----
# source /etc/profile && module load tesseract poppler
# source "$HOME/harvester-env/bin/activate"

# Options for the scripts beside this file, split at spaces. `qsub -v` can set them too.
# OCR_OPTIONS="--engine tesseract"
# POSTPROCESS_OPTIONS="--engine tesseract"
# CRAWL_OPTIONS="--source lok_sabha_qa"
# DOWNLOAD_OPTIONS="--since 2024-01-01"
