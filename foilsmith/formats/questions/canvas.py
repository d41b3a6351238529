"""Writing a QTI 1.2 package as Canvas exports one. `canvas_items` reads them."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterable
from typing import BinaryIO
from xml.sax.saxutils import escape, quoteattr

from foilsmith.core.questions import Question
from foilsmith.formats.questions import lms_html
from foilsmith.formats.questions.moodle_text import question_name
from foilsmith.formats.questions.zip_writing import DECLARATION, Identifiers, add_xml, open_member


def write(questions: Iterable[Question], out: BinaryIO, title: str) -> None:
    identifiers = Identifiers(title)
    count, shuffle = 0, True
    # The quiz's identifier comes first in the file, but depends on all its items.
    with tempfile.TemporaryFile() as items, zipfile.ZipFile(out, "w") as archive:
        for question in questions:
            items.write(_item(question, identifiers.for_question(question)).encode())
            count += 1
            shuffle &= question.shuffle  # Canvas has one setting for the whole quiz
        quiz = identifiers.for_package()
        add_xml(archive, "imsmanifest.xml", _manifest(quiz))
        add_xml(archive, f"{quiz}/assessment_meta.xml", _settings(quiz, title, count, shuffle))
        with open_member(archive, f"{quiz}/{quiz}.xml") as member:
            member.write(
                f'{DECLARATION}<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">\n'
                f'<assessment ident="{quiz}" title={quoteattr(title)}>\n'
                f'{_metadata(cc_maxattempts="1")}\n<section ident="root_section">\n'.encode()
            )
            items.seek(0)
            shutil.copyfileobj(items, member)
            member.write(b"</section>\n</assessment>\n</questestinterop>\n")


def _manifest(quiz: str) -> str:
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
  </resources>
</manifest>
"""


def _settings(quiz: str, title: str, points: int, shuffle: bool) -> str:
    return f"""<quiz identifier="{quiz}" xmlns="http://canvas.instructure.com/xsd/cccv1p0">
  <title>{escape(title)}</title>
  <description></description>
  <shuffle_answers>{str(shuffle).lower()}</shuffle_answers>
  <scoring_policy>keep_highest</scoring_policy>
  <quiz_type>assignment</quiz_type>
  <points_possible>{points}.0</points_possible>
  <show_correct_answers>true</show_correct_answers>
  <allowed_attempts>1</allowed_attempts>
  <available>false</available>
</quiz>
"""


def _item(question: Question, identifier: str) -> str:
    options = {str(1001 + index): option for index, option in enumerate(question.options)}
    key = str(1001 + (question.answer_index or 0))
    labels = "".join(
        f'<response_label ident="{label}">{_material(lms_html.inline(option))}</response_label>\n'
        for label, option in options.items()
    )
    comments = [("general", "<other/>", lms_html.feedback_html(question))] + [
        (label, _chosen(label), lms_html.inline(question.option_feedback.get(option, "")))
        for label, option in options.items()
    ]
    conditions = "".join(
        f'<respcondition continue="Yes"><conditionvar>{when}</conditionvar>'
        f'<displayfeedback feedbacktype="Response" linkrefid="{name}_fb"/></respcondition>\n'
        for name, when, html in comments
        if html
    )
    feedback = "".join(
        f'<itemfeedback ident="{name}_fb"><flow_mat>{_material(html)}</flow_mat></itemfeedback>\n'
        for name, _, html in comments
        if html
    )
    metadata = _metadata(
        question_type="multiple_choice_question", points_possible="1.0", original_answer_ids=",".join(options)
    )
    label = f" label={quoteattr(question.id)}" if question.id else ""
    return (
        f'<item ident="{identifier}" title={quoteattr(question_name(question.stem))}{label}>\n'
        f"<itemmetadata>{metadata}</itemmetadata>\n"
        f"<presentation>{_material(lms_html.stem_html(question))}\n"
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


def _material(html: str) -> str:
    return f'<material><mattext texttype="text/html">{escape(html)}</mattext></material>'


def _metadata(**fields: str) -> str:
    entries = "".join(
        f"<qtimetadatafield><fieldlabel>{label}</fieldlabel><fieldentry>{entry}</fieldentry></qtimetadatafield>"
        for label, entry in fields.items()
    )
    return f"<qtimetadata>{entries}</qtimetadata>"
