title: Natural Gradients and Gradient Boosting
author: the ngdlib authors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", _build, "**/.ipynb_checkpoints"]

# The site shows the committed outputs. nbval proves that they are current.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [dollarmath]

html:
  home_page_in_navbar: false  # the title above the contents leads there

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx.ext.viewcode
    - sphinx_proof
    - sphinx_exercise
    - sphinx-mathjax-offline
  local_extensions:
    tools.site: .
  recursive_update: true
  config:
    language: en
    myst_heading_anchors: 4
    nb_render_markdown_format: myst  # a displayed proof holds maths and links
    math_numfig: false
    exercise_style: solution_follow_exercise
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_js_files: [book.js]
    add_module_names: false
    autodoc_member_order: bysource
    autodoc_typehints: none  # NumPy's array types would swamp the signatures
    napoleon_google_docstring: false
    napoleon_use_ivar: true
    strip_signature_backslash: true  # or coef_ would lose its underscore
    nitpick_ignore_regex: [["py:class", "(?!ngdlib).*"]]  # types from other libraries
    html_context:
      default_mode: auto  # light or dark, as the reader's system is
    html_theme_options:
      pygments_dark_style: github-dark-high-contrast  # comments are grey, not yellow
      navbar_persistent: []  # the theme would show a second search box
