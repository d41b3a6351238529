"""Writing a QTI 2.1 package: one file an item, and a test that lists them. `qti21_items` reads them."""

import zipfile
from collections.abc import Iterable
from string import ascii_uppercase
from typing import BinaryIO
from xml.sax.saxutils import quoteattr

from foilsmith.core.questions import Question
from foilsmith.formats.questions import lms_html
from foilsmith.formats.questions.moodle_text import question_name
from foilsmith.formats.questions.zip_writing import Identifiers, add_xml

_NAMESPACE = 'xmlns="http://www.imsglobal.org/xsd/imsqti_v2p1"'
_MAX_LABEL = 256
_STANDARD_SCORING = (
    '<responseProcessing template="http://www.imsglobal.org/question/qti_v2p1/rptemplates/match_correct"/>'
)
# The standard template sets no outcome that could show feedback.
_SCORING_WITH_FEEDBACK = """<responseProcessing>
<responseCondition><responseIf>
<match><variable identifier="RESPONSE"/><correct identifier="RESPONSE"/></match>
<setOutcomeValue identifier="SCORE"><baseValue baseType="float">1</baseValue></setOutcomeValue>
</responseIf><responseElse>
<setOutcomeValue identifier="SCORE"><baseValue baseType="float">0</baseValue></setOutcomeValue>
</responseElse></responseCondition>
<setOutcomeValue identifier="FEEDBACK"><multiple><variable identifier="RESPONSE"/>
<baseValue baseType="identifier">general</baseValue></multiple></setOutcomeValue>
</responseProcessing>"""


def write(questions: Iterable[Question], out: BinaryIO, title: str) -> None:
    identifiers = Identifiers(title)
    items = []
    with zipfile.ZipFile(out, "w") as archive:
        for question in questions:
            items.append(identifiers.for_question(question))
            add_xml(archive, f"{items[-1]}.xml", _item(question, items[-1]))
        test = identifiers.for_package()
        add_xml(archive, f"{test}.xml", _test(test, title, items))
        add_xml(archive, "imsmanifest.xml", _manifest(test, items))


def _item(question: Question, identifier: str) -> str:
    options = dict(zip(ascii_uppercase, question.options, strict=False))
    choices = "".join(
        f'<simpleChoice identifier="{letter}">{lms_html.inline(option, styled=False)}</simpleChoice>\n'
        for letter, option in options.items()
    )
    comments = {
        letter: lms_html.inline(question.option_feedback.get(option, ""), styled=False)
        for letter, option in options.items()
    } | {"general": lms_html.feedback_html(question, styled=False)}
    feedback = "".join(
        f'<modalFeedback outcomeIdentifier="FEEDBACK" identifier="{name}" showHide="show">'
        f"{html}</modalFeedback>\n"
        for name, html in comments.items()
        if html
    )
    outcome = '<outcomeDeclaration identifier="FEEDBACK" cardinality="multiple" baseType="identifier"/>\n'
    label = f" label={quoteattr(question.id)}" if 0 < len(question.id) <= _MAX_LABEL else ""
    return (
        f'<assessmentItem {_NAMESPACE} identifier="{identifier}"{label} '
        f'title={quoteattr(question_name(question.stem))} adaptive="false" timeDependent="false">\n'
        '<responseDeclaration identifier="RESPONSE" cardinality="single" baseType="identifier">'
        f"<correctResponse><value>{ascii_uppercase[question.answer_index or 0]}</value></correctResponse>"
        "</responseDeclaration>\n"
        '<outcomeDeclaration identifier="SCORE" cardinality="single" baseType="float" normalMaximum="1">'
        "<defaultValue><value>0</value></defaultValue></outcomeDeclaration>\n"
        f"{outcome if feedback else ''}<itemBody>{lms_html.passage_html(question, styled=False)}\n"
        f'<choiceInteraction responseIdentifier="RESPONSE" maxChoices="1" '
        f'shuffle="{str(question.shuffle).lower()}">\n'
        f"<prompt>{lms_html.inline(question.stem, styled=False)}</prompt>\n"
        f"{choices}</choiceInteraction>\n</itemBody>\n"
        f"{_SCORING_WITH_FEEDBACK if feedback else _STANDARD_SCORING}\n{feedback}</assessmentItem>\n"
    )


def _test(test: str, title: str, items: list[str]) -> str:
    references = "".join(f'<assessmentItemRef identifier="{item}" href="{item}.xml"/>\n' for item in items)
    return (
        f'<assessmentTest {_NAMESPACE} identifier="{test}" title={quoteattr(title)}>\n'
        '<testPart identifier="part" navigationMode="nonlinear" submissionMode="individual">\n'
        f'<assessmentSection identifier="section" title={quoteattr(title)} visible="true">\n'
        f"{references}</assessmentSection>\n</testPart>\n</assessmentTest>\n"
    )


def _manifest(test: str, items: list[str]) -> str:
    dependencies = "".join(f'<dependency identifierref="{item}"/>\n' for item in items)
    resources = "".join(_resource(item, "item") for item in items) + _resource(test, "test", dependencies)
    return (
        f'<manifest xmlns="http://www.imsglobal.org/xsd/imscp_v1p1" identifier="{test}_manifest">\n'
        "<metadata><schema>QTIv2.1 Package</schema><schemaversion>1.0.0</schemaversion></metadata>\n"
        f"<organizations/>\n<resources>\n{resources}</resources>\n</manifest>\n"
    )


def _resource(identifier: str, kind: str, dependencies: str = "") -> str:
    return (
        f'<resource identifier="{identifier}" type="imsqti_{kind}_xmlv2p1" href="{identifier}.xml">'
        f'<file href="{identifier}.xml"/>{dependencies}</resource>\n'
    )
