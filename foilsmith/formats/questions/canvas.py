"""Writing a QTI 1.2 package as Canvas exports one. `canvas_items` reads them."""

import re
import shutil
import tempfile
import zipfile
from collections.abc import Collection, Iterable
from typing import BinaryIO
from xml.sax.saxutils import escape, quoteattr, unescape

from foilsmith.core import markup
from foilsmith.core.options import naming_others
from foilsmith.core.questions import Question
from foilsmith.formats.questions.collector import is_true_false
from foilsmith.formats.questions.labels import labels_of, points_of
from foilsmith.formats.questions.lms_html import HtmlWriter, question_name
from foilsmith.formats.questions.zip_writing import DECLARATION, Identifiers, ImageFiles, add_xml, open_member

OWN_FIELD = "foilsmith_"  # starts the names of metadata that Canvas ignores
_NUMERIC_ENTITIES = {"&lt;": "&#60;", "&gt;": "&#62;", "&amp;": "&#38;"}


class QuizShuffling:
    """Canvas has one setting for a quiz. It is off if a question needs that, or if none wants it on."""

    def __init__(self) -> None:
        self.naming: list[str] = []  # the ids of questions whose options name each other
        self.ordered = self.free = 0

    def count(self, question: Question) -> None:
        if is_true_false(question):
            return  # Canvas never shuffles these
        if question.shuffle:
            self.free += 1
        elif naming_others(question.options):
            self.naming.append(question.id or question_name(question))
        else:
            self.ordered += 1

    @property
    def is_on(self) -> bool:
        return self.free > 0 and not self.naming


def write(questions: Iterable[Question], out: BinaryIO, title: str) -> None:
    identifiers, shuffling, points = Identifiers(title), QuizShuffling(), 0.0
    # The quiz's identifier comes first in the file, but depends on all its items.
    with tempfile.TemporaryFile() as items, zipfile.ZipFile(out, "w") as archive:
        images = ImageFiles(archive)
        for question in questions:
            html = HtmlWriter(question, lambda name, image: f"$IMS-CC-FILEBASE$/{images.add(name, image)}")
            items.write(_item(question, identifiers.for_question(question), html).encode())
            points += points_of(question)
            shuffling.count(question)
        quiz = identifiers.for_package()
        add_xml(archive, "imsmanifest.xml", _manifest(quiz, images.addresses))
        add_xml(archive, f"{quiz}/assessment_meta.xml", _settings(quiz, title, points, shuffling.is_on))
        with open_member(archive, f"{quiz}/{quiz}.xml") as member:
            member.write(
                f'{DECLARATION}<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">\n'
                f'<assessment ident="{quiz}" title={quoteattr(title)}>\n'
                f'{_metadata(cc_maxattempts="1")}\n<section ident="root_section">\n'.encode()
            )
            items.seek(0)
            shutil.copyfileobj(items, member)
            member.write(b"</section>\n</assessment>\n</questestinterop>\n")


def _manifest(quiz: str, images: Collection[str]) -> str:
    files = "".join(
        f'    <resource identifier="{quiz}_{number}" type="webcontent" href="{address}">'
        f'<file href="{address}"/></resource>\n'
        for number, address in enumerate(images)
    )
    return f"""<manifest identifier="{quiz}_manifest" xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1">
  <metadata><schema>IMS Content</schema><schemaversion>1.1.3</schemaversion></metadata>
  <organizations/>
  <resources>
    <resource identifier="{quiz}" type="imsqti_xmlv1p2">
      <file href="{quiz}/{quiz}.xml"/>
      <dependency identifierref="{quiz}_meta"/>
    </resource>
    <resource identifier="{quiz}_meta" href="{quiz}/assessment_meta.xml"
        type="associatedcontent/imscc_xmlv1p1/learning-application-resource">
      <file href="{quiz}/assessment_meta.xml"/>
    </resource>
{files}  </resources>
</manifest>
"""


def _settings(quiz: str, title: str, points: float, shuffle: bool) -> str:
    return f"""<quiz identifier="{quiz}" xmlns="http://canvas.instructure.com/xsd/cccv1p0">
  <title>{escape(title)}</title>
  <description></description>
  <shuffle_answers>{str(shuffle).lower()}</shuffle_answers>
  <scoring_policy>keep_highest</scoring_policy>
  <quiz_type>assignment</quiz_type>
  <points_possible>{round(points, 6)}</points_possible>
  <show_correct_answers>true</show_correct_answers>
  <allowed_attempts>1</allowed_attempts>
  <available>false</available>
</quiz>
"""


def _item(question: Question, identifier: str, html: HtmlWriter) -> str:
    options = {str(1001 + index): option for index, option in enumerate(question.options)}
    key = str(1001 + (question.answer_index or 0))
    labels = "".join(
        f'<response_label ident="{label}">{_option(option, html)}</response_label>\n'
        for label, option in options.items()
    )
    comments = [("general", "<other/>", html.feedback())] + [
        (label, _chosen(label), html.option_feedback(option)) for label, option in options.items()
    ]
    conditions = "".join(
        f'<respcondition continue="Yes"><conditionvar>{when}</conditionvar>'
        f'<displayfeedback feedbacktype="Response" linkrefid="{name}_fb"/></respcondition>\n'
        for name, when, comment in comments
        if comment
    )
    feedback = "".join(
        f'<itemfeedback ident="{name}_fb"><flow_mat>{_material(comment)}</flow_mat></itemfeedback>\n'
        for name, _, comment in comments
        if comment
    )
    # Canvas needs a number of points, so an empty field of our own says that the question has none.
    own = {"points": ""} | labels_of(question) | ({"topic": question.topic} if question.topic else {})
    metadata = _metadata(
        question_type="true_false_question" if is_true_false(question) else "multiple_choice_question",
        points_possible=str(points_of(question)),
        original_answer_ids=",".join(options),
        **{
            OWN_FIELD + name: escape(text)
            for name, text in own.items()
            if name != "points" or question.points is None
        },
    )
    label = f" label={quoteattr(question.id)}" if question.id else ""
    return (
        f'<item ident="{identifier}" title={quoteattr(question_name(question))}{label}>\n'
        f"<itemmetadata>{metadata}</itemmetadata>\n"
        f"<presentation>{_material(html.stem())}\n"
        '<response_lid ident="response1" rcardinality="Single">'
        f'<render_choice shuffle="{"Yes" if question.shuffle else "No"}">\n'
        f"{labels}</render_choice></response_lid></presentation>\n"
        '<resprocessing><outcomes><decvar maxvalue="100" minvalue="0" varname="SCORE" vartype="Decimal"/>'
        f"</outcomes>\n{conditions}"
        f'<respcondition continue="No"><conditionvar>{_chosen(key)}</conditionvar>'
        '<setvar action="Set" varname="SCORE">100</setvar></respcondition></resprocessing>\n'
        f"{feedback}</item>\n"
    )


def _chosen(label: str) -> str:
    return f'<varequal respident="response1">{label}</varequal>'


def _option(option: str, html: HtmlWriter) -> str:
    """Canvas makes an option's plain text, which its reports print, by deleting tags and named entities."""
    content = html.text(option)
    if "<" not in content and markup.to_plain(option, html.question.marked) == unescape(content):
        return _material(unescape(content), "text/plain")
    if "<span" not in content:
        content = content.replace("<br/>", " <br/>")
    return _material(re.sub("|".join(_NUMERIC_ENTITIES), lambda name: _NUMERIC_ENTITIES[name[0]], content))


def _material(text: str, media_type: str = "text/html") -> str:
    return f'<material><mattext texttype="{media_type}">{escape(text)}</mattext></material>'


def _metadata(**fields: str) -> str:
    entries = "".join(
        f"<qtimetadatafield><fieldlabel>{label}</fieldlabel><fieldentry>{entry}</fieldentry></qtimetadatafield>"
        for label, entry in fields.items()
    )
    return f"<qtimetadata>{entries}</qtimetadata>"
