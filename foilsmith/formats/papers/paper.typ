// Sets a `layout.Paper`. Its texts are only ever shown as strings, and never evaluated.
#let paper = json("paper.json")
#let fonts(cjk) = (
  "Libertinus Serif", "Noto Sans Arabic", "Noto Sans Devanagari", "Noto Sans Tamil", "Noto Sans Telugu",
  "Noto Sans Thai", "Noto Sans Khmer", "Noto Sans CJK " + cjk, "New Computer Modern Math",
)
#let cjk-variants = (ja: "JP", ko: "KR", zh-hant: "TC", zh-tw: "TC", zh-hk: "HK")
#let rule = 0.5pt + luma(90)

#set document(title: paper.title + ", " + paper.label)
#set text(font: fonts("SC"), size: 11.5pt, top-edge: 0.8em, bottom-edge: -0.2em)
#set par(leading: 0.3em, spacing: 0.3em)
#set block(spacing: 0.3em)
#show raw: set text(font: ("DejaVu Sans Mono", ..fonts("SC")), size: 9.5pt, dir: ltr)
#show strong: it => { // the font for these scripts has no bold
  show regex("[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]+"): set text(stroke: 0.03em)
  it
}
#show math.equation: set text(font: ("New Computer Modern Math", ..fonts("SC")), top-edge: "bounds", bottom-edge: "bounds")
#show math.equation.where(block: true): set block(spacing: 0.6em)
#set page(
  width: paper.page.at(0) * 1pt,
  height: paper.page.at(1) * 1pt,
  margin: (x: 2cm, y: 2.3cm),
  header: context if counter(page).get().first() > 1 {
    text(9.5pt, grid(columns: (1fr, auto), gutter: 1em, paper.title, strong(paper.label)))
  },
  footer: context align(center, text(9.5pt)[
    #paper.label · Page #counter(page).display() of #counter(page).final().first()
  ]),
)

#let term(it) = {
  if it.kind == "row" and it.parts == () { return none }
  let parts = it.parts.map(term)
  let (a, b, c, ..) = (..parts, none, none, none)
  let kinds = (
    variable: () => [#symbol(it.text)],
    operator: () => [#symbol(it.text)],
    upright: () => math.class("normal", math.upright(it.text)),
    space: () => h(if it.text == "\u{2009}" { 0.17em } else { it.text.clusters().len() * 1em }),
    row: () => parts.join(),
    cells: () => parts.map(cell => [#cell]),
    box: () => box(stroke: rule, inset: (x: 0.2em), outset: (y: 0.2em), math.equation([#a])),
    strike: () => math.cancel([#a]),
    phantom: () => hide(a),
    fraction: () => math.frac([#a], [#b]),
    stack: () => math.vec(delim: none, [#a], [#b]),
    root: () => math.root(b, [#a]),
    scripts: () => math.attach(math.scripts([#a]), b: b, t: c),
    limits: () => math.attach(math.limits(if it.parts.first().kind == "operator" { math.stretch(a) } else [#a]), b: b, t: c),
    over: () => if it.text == "" { math.overline([#a]) } else if it.text in "⏞⎴⏜" { math.overbrace([#a]) } else { math.accent([#a], it.text) },
    under: () => if it.text == "" { math.underline([#a]) } else if it.text in "⏟⎵⏝" { math.underbrace([#a]) } else { math.attach(math.limits([#a]), b: it.text) },
    fence: () => {
      let (opener, closer) = it.text.codepoints().map(end => if end != " " { symbol(end) })
      math.lr([#opener#a#closer])
    },
    table: () => math.display(math.mat(delim: none, align: if "l" in it.text { left } else { center }, ..parts)),
  )
  kinds.at(it.kind)()
}

#let styles = (bold: strong, italic: emph, underline: underline, strike: strike, code: it => it)
#let span(it) = if it.formula != none {
  text(dir: ltr, math.equation([#term(it.formula)]))
} else if it.picture != none {
  box(baseline: 0.2em, image(it.picture.file, width: it.picture.width * 1pt, alt: it.text))
} else {
  // A line may break inside a very long word, which would otherwise run off the page.
  let shown = it.text.replace(regex("[!-~]{40}"), run => run.text + "\u{200b}")
  it.styles.fold(if "code" in it.styles { raw(shown) } else { shown }, (body, name) => styles.at(name)(body))
}

// A formula that is wider than its place is made to fit.
#let fitted(body) = layout(place => {
  let width = measure(body).width
  if width <= place.width { body } else { scale(place.width / width * 100%, reflow: true, box(width: width, body)) }
})

#let line(it) = text(dir: if it.right_to_left { rtl } else { ltr }, [#it.spans.map(span).join()])

#let blocks(list) = for it in list {
  if it.kind == "table" {
    let rows = it.rows.map(row => row.map(blocks))
    let head = if it.headed { (table.header(..rows.remove(0).map(cell => strong[#cell])),) } else { () }
    block(spacing: 0.6em, table(columns: it.rows.first().len(), stroke: rule, ..head, ..rows.flatten()))
  } else if it.kind == "code" {
    block(spacing: 0.6em, width: 100%, stroke: rule, inset: 0.5em, align(left, span(it.spans.first())))
  } else if it.kind == "formula" {
    fitted(math.equation(block: true, [#term(it.spans.first().formula)]))
  } else if it.spans == () {
    v(0.5em)
  } else {
    par(line(it))
  }
}

// The label stands on the first line's baseline, however tall that line is.
#let labelled(label, indent, list) = if list != () and list.first().kind == "line" {
  par(hanging-indent: indent, box(width: indent, label) + line(list.first()))
  if list.len() > 1 { grid(columns: (indent, 1fr), none, blocks(list.slice(1))) }
} else {
  grid(columns: (indent, 1fr), label, blocks(list))
}

// Keeps together whatever fits on one page.
#let together(body) = layout(place => block(
  width: 100%, breakable: measure(body, width: place.width).height > place.height * 0.8, body,
))

#let item(number, it) = {
  let code = lower(it.language)
  set text(dir: if it.right_to_left { rtl } else { ltr }, font: fonts(cjk-variants.at(code, default: "SC")))
  let options = it.options.enumerate(start: 1).map(((at, option)) => labelled(numbering("A.", at), 1.7em, option))
  v(1.3em, weak: true)
  together({
    if it.passage != () {
      let side = if it.right_to_left { (right: 1.5pt) } else { (left: 1.5pt) }
      block(width: 100%, below: 1em, stroke: side, inset: (x: 0.9em, y: 0.2em), blocks(it.passage))
    }
    together({
      labelled(strong(numbering("1.", number)), 2.3em, it.stem)
      v(0.55em, weak: true)
      let columns = (1fr,) * if it.short { 2 } else { 1 }
      grid(columns: (2.3em, 1fr), none, grid(columns: columns, gutter: 0.45em, ..options))
    })
  })
}

#grid(
  columns: (1fr, auto), column-gutter: 1em, align: horizon,
  [#par(text(18pt, strong(paper.title))) #par(paper.summary)],
  box(stroke: 1pt, inset: 0.6em, text(14pt, strong(paper.label))),
)
#v(1.5em)
#if paper.blanks != () {
  let blank(name) = block(width: 100%, stroke: (bottom: rule), inset: (bottom: 0.2em), name)
  grid(columns: (2.2fr, 1.5fr, 1fr), column-gutter: 1.2em, ..paper.blanks.map(blank))
  block(above: 1.2em, emph[#blocks(paper.instructions)])
}
#for (number, it) in paper.items.enumerate(start: 1) { item(number, it) }
#if paper.key != () {
  let (head, ..rows) = paper.key.map(row => row.map(blocks))
  set table.cell(breakable: false)
  table(
    columns: (3em, 3em, 1fr, 4em, 9em), stroke: (x: none, y: rule), inset: 0.35em,
    table.header(..head.map(strong)), ..rows.flatten(),
  )
}
#if paper.ending != "" { block(above: 2em, width: 100%, align(center, strong(paper.ending))) }
