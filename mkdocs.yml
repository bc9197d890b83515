site_name: tinygrad_edu
strict: true
exclude_docs: "*.py"
validation:
  anchors: warn
  omitted_files: warn
theme:
  name: readthedocs
  highlightjs: false
markdown_extensions: [fenced_code, tables]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            extensions: [docs/fence_examples.py]
            docstring_options: { warnings: false }
nav:
  - Getting started: index.md
  - Running PyTorch scripts: running-scripts.md
  - Pretrained models: pretrained.md
  - Coverage and differences: coverage.md
  - Training: training.md
  - Drawing and stepping: drawing.md
  - Exercises: exercises.md
  - Mistakes: mistakes.md
  - scikit-learn: scikit-learn.md
  - Performance: performance.md
  - Saving: saving.md
  - A tour of the source: architecture.md
  - API reference: api.md
