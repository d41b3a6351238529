"""Writing a QTI 2.1 package: one file an item, and a test that lists them. `qti21_items` reads them."""

import re
import zipfile
from collections.abc import Iterable, Mapping
from string import ascii_uppercase
from typing import BinaryIO
from xml.sax.saxutils import escape, quoteattr

from foilsmith.core import markup
from foilsmith.core.markup.formulas import mathml_of
from foilsmith.core.questions import Image, Question
from foilsmith.formats.questions.labels import labels_of, points_of
from foilsmith.formats.questions.lms_html import HtmlWriter, has_blocks, question_name
from foilsmith.formats.questions.safe_xml import with_known_entities
from foilsmith.formats.questions.zip_writing import Identifiers, ImageFiles, add_xml

LABELS_CLASS = "foilsmith-labels"
AS_TYPED = "application/x-foilsmith"  # the annotation that holds a formula's opening delimiter
# QTI 2.1 has neither these tags nor styles, so the words are set in italics.
EMPHASIS_CLASSES = {"u": "underline", "del": "strike"}
_EMPHASIS = re.compile(rf"<(/?)({'|'.join(EMPHASIS_CLASSES)})>")
_NEWER_MATHML = re.compile(r' (?:scriptlevel|displaystyle)="[^"]*"(?=[^<>]*>)')  # the schema is MathML 2's
_NAMESPACE = 'xmlns="http://www.imsglobal.org/xsd/imsqti_v2p1"'
_MAX_LABEL = 256
_STANDARD_SCORING = (
    '<responseProcessing template="http://www.imsglobal.org/question/qti_v2p1/rptemplates/match_correct"/>'
)
# The standard template sets no outcome that could show feedback, and gives one point.
_SCORING = """<responseProcessing>
<responseCondition><responseIf>
<match><variable identifier="RESPONSE"/><correct identifier="RESPONSE"/></match>
<setOutcomeValue identifier="SCORE"><baseValue baseType="float">{points}</baseValue></setOutcomeValue>
</responseIf><responseElse>
<setOutcomeValue identifier="SCORE"><baseValue baseType="float">0</baseValue></setOutcomeValue>
</responseElse></responseCondition>
<setOutcomeValue identifier="FEEDBACK"><multiple><variable identifier="RESPONSE"/>
<baseValue baseType="identifier">general</baseValue></multiple></setOutcomeValue>
</responseProcessing>"""


def write(questions: Iterable[Question], out: BinaryIO, title: str) -> None:
    identifiers = Identifiers(title)
    items: dict[str, list[str]] = {}  # with the addresses of their images
    with zipfile.ZipFile(out, "w") as archive:
        images = ImageFiles(archive)

        def address(name: str, image: Image) -> str:
            items[item].append(images.add(name, image))
            return items[item][-1]

        for question in questions:
            items[item := identifiers.for_question(question)] = []
            xml = _item(question, item, HtmlWriter(question, address, _formula, styled=False))
            add_xml(archive, f"{item}.xml", _EMPHASIS.sub(_emphasis, xml) if question.marked else xml)
        test = identifiers.for_package()
        add_xml(archive, f"{test}.xml", _test(test, title, items))
        add_xml(archive, "imsmanifest.xml", _manifest(test, items))


def _emphasis(tag: re.Match[str]) -> str:
    return "</em>" if tag[1] else f'<em class="{EMPHASIS_CLASSES[tag[2]]}">'


def _formula(formula: markup.Formula) -> str:
    if (mathml := mathml_of(formula.latex, formula.displayed)) is None:
        return markup.mathjax(formula)
    mathml = with_known_entities(_NEWER_MATHML.sub("", mathml).encode()).decode()
    content = mathml.partition(">")[2].removesuffix("</math>")
    return (
        f'<math xmlns="http://www.w3.org/1998/Math/MathML" '
        f'display="{"block" if formula.displayed else "inline"}">'
        f"<semantics><mrow>{content}</mrow>"
        f'<annotation encoding="application/x-tex">{escape(formula.latex)}</annotation>'
        f'<annotation encoding="{AS_TYPED}">{escape(formula.opener)}</annotation></semantics></math>'
    )


def _labels(question: Question) -> str:
    """An item has no metadata, but it can hold text that only authors see."""
    labels = labels_of(question) | ({"topic": question.topic} if question.topic else {})
    lines = "".join(f'<p class="{name}">{name.title()}: {escape(text)}</p>' for name, text in labels.items())
    return f'<rubricBlock view="author" class="{LABELS_CLASS}">{lines}</rubricBlock>' if lines else ""


def _item(question: Question, identifier: str, html: HtmlWriter) -> str:
    options = dict(zip(ascii_uppercase, question.options, strict=False))
    choices = "".join(
        f'<simpleChoice identifier="{letter}">{html.text(option)}</simpleChoice>\n'
        for letter, option in options.items()
    )
    comments = {letter: html.option_feedback(option) for letter, option in options.items()} | {
        "general": html.feedback()
    }
    feedback = "".join(
        f'<modalFeedback outcomeIdentifier="FEEDBACK" identifier="{name}" showHide="show">'
        f"{comment}</modalFeedback>\n"
        for name, comment in comments.items()
        if comment
    )
    outcome = '<outcomeDeclaration identifier="FEEDBACK" cardinality="multiple" baseType="identifier"/>\n'
    stem, points = html.text(question.stem), f"{points_of(question):.15g}"
    above, prompt = (f"<div>{stem}</div>", "") if has_blocks(stem) else ("", f"<prompt>{stem}</prompt>\n")
    is_standard = not feedback and points == "1"
    maximum = f' normalMaximum="{points}"' if points != "0" else ""
    label = f" label={quoteattr(question.id)}" if 0 < len(question.id) <= _MAX_LABEL else ""
    return (
        f'<assessmentItem {_NAMESPACE} identifier="{identifier}"{label} '
        f'title={quoteattr(question_name(question))} adaptive="false" timeDependent="false">\n'
        '<responseDeclaration identifier="RESPONSE" cardinality="single" baseType="identifier">'
        f"<correctResponse><value>{ascii_uppercase[question.answer_index or 0]}</value></correctResponse>"
        "</responseDeclaration>\n"
        f'<outcomeDeclaration identifier="SCORE" cardinality="single" '
        f'baseType="float"{maximum}>'
        "<defaultValue><value>0</value></defaultValue></outcomeDeclaration>\n"
        f"{'' if is_standard else outcome}"
        f"<itemBody>{_labels(question)}{html.passage()}{above}\n"
        f'<choiceInteraction responseIdentifier="RESPONSE" maxChoices="1" '
        f'shuffle="{str(question.shuffle).lower()}">\n'
        f"{prompt}{choices}</choiceInteraction>\n</itemBody>\n"
        f"{_STANDARD_SCORING if is_standard else _SCORING.format(points=points)}\n"
        f"{feedback}</assessmentItem>\n"
    )


def _test(test: str, title: str, items: Iterable[str]) -> str:
    references = "".join(f'<assessmentItemRef identifier="{item}" href="{item}.xml"/>\n' for item in items)
    return (
        f'<assessmentTest {_NAMESPACE} identifier="{test}" title={quoteattr(title)}>\n'
        '<testPart identifier="part" navigationMode="nonlinear" submissionMode="individual">\n'
        f'<assessmentSection identifier="section" title={quoteattr(title)} visible="true">\n'
        f"{references}</assessmentSection>\n</testPart>\n</assessmentTest>\n"
    )


def _manifest(test: str, items: Mapping[str, list[str]]) -> str:
    dependencies = "".join(f'<dependency identifierref="{item}"/>\n' for item in items)
    resources = "".join(
        _resource(item, "item", "".join(f'<file href="{image}"/>' for image in dict.fromkeys(images)))
        for item, images in items.items()
    ) + _resource(test, "test", dependencies)
    return (
        f'<manifest xmlns="http://www.imsglobal.org/xsd/imscp_v1p1" identifier="{test}_manifest">\n'
        "<metadata><schema>QTIv2.1 Package</schema><schemaversion>1.0.0</schemaversion></metadata>\n"
        f"<organizations/>\n<resources>\n{resources}</resources>\n</manifest>\n"
    )


def _resource(identifier: str, kind: str, parts: str) -> str:
    return (
        f'<resource identifier="{identifier}" type="imsqti_{kind}_xmlv2p1" href="{identifier}.xml">'
        f'<file href="{identifier}.xml"/>{parts}</resource>\n'
    )
