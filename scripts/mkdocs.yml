# The manual as web pages: mkdocs build -f scripts/mkdocs.yml
site_name: knightstour
docs_dir: ../docs
site_dir: ../build/manual
strict: true
hooks:
  - mkdocs_hook.py

theme:
  name: material
  font: false  # it would be fetched from elsewhere
  features: [navigation.sections, navigation.footer, content.code.copy]

extra_javascript: [search.js]

nav:
  - index.md
  - Guides:
      - guide-cpsat.md
      - guide-compare.md
      - guide-verify.md
  - How-tos:
      - graphs.md
      - costs.md
      - counting.md
      - records.md
      - solvers.md
      - certificates.md
      - pictures.md
      - tracing.md
      - puzzles.md
  - Reference:
      - problems.md
      - engines.md
      - limits.md
      - modelling.md
      - comparing.md
      - formats.md
      - api.md
      - commands.md
  - Methods:
      - methods.md
      - benchmarks.md
      - architecture.md

validation:
  omitted_files: warn
  anchors: warn

markdown_extensions:
  - pymdownx.superfences

plugins:
  - search:
      separator: '[\s\-.,:=()`"]+'  # so that `kt.solve` and `--closed` are found
      fields: {tags: {boost: 1000}}  # a tag counts as a word of the title
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: true
            show_source: false
            show_bases: false
            members_order: source
            merge_init_into_class: true
            docstring_section_style: list
            filters: ["!^_"]
