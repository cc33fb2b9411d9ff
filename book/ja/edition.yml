# What the Japanese edition changes in _config.yml, and its names for the parts in _toc.yml.
config:
  title: 自然勾配と勾配ブースティング
  author: ngdlib 執筆チーム
  html:
    extra_footer: <p>この日本語版は、言語モデルが英語版から翻訳したものです。</p>
  sphinx:
    config:
      language: ja
      togglebutton_hint: 表示する
      togglebutton_hint_hide: 隠す
      html_theme_options:
        search_bar_text: 本書を検索

# What Sphinx, the theme and the extensions leave in English or call by another word,
# with enough around it to match nothing else.
phrases:
  "<p>Proof. ": "<p>証明. "
  'title">Solution<': 'title">解答<'
  "<p>Module <code": "<p>モジュール <code"
  ") -- ": ") – "
  "練習 ": "演習 "
  '"Link to this heading"': '"この見出しへのリンク"'
  '"Link to this equation"': '"この式へのリンク"'
  '"Link to this image"': '"この図へのリンク"'
  '"Link to this definition"': '"この定義へのリンク"'
  '"Toggle primary sidebar"': '"本書の目次を開閉"'
  '"Toggle secondary sidebar"': '"このページの目次を開閉"'
  '"Color mode"': '"配色"'
  '"System Settings"': '"システムの設定に従う"'
  aria-label="Main": aria-label="本書の目次"
  aria-label="Page": aria-label="このページの目次"
  "'Copy'": "'コピー'"
  "'Copy to clipboard'": "'クリップボードにコピー'"
  "'Copied!'": "'コピーしました'"
  "'Failed to copy'": "'コピーできませんでした'"

parts:
  I. Descent in parameter space: 第I部 パラメータ空間での降下
  II. Descent in prediction space: 第II部 予測空間での降下
  III. Where they meet: 第III部 二つの降下が出会う場所
  IV. Any loss, any model: 第IV部 任意の損失、任意のモデル
  V. What the reader asks next: 第V部 その先の疑問
  Appendix: 付録
