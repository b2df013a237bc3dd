"""Word and PDF files give the text that their reader sees, or say what cannot be read."""

import io

import docx
import pypdf
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image
from pypdf.annotations import FreeText
from pypdf.generic import ContentStream, DictionaryObject, NameObject, TextStringObject

from evenhand.data.errors import UserError
from evenhand.data.files.documents import document_text

NAMESPACES = nsdecls("w", "m", "r") + ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
RELATIONSHIP = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
FULL_PAGE = "Ana Ruiz managed the office. " * 10


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def within(tags, inner):
    for tag in reversed(tags.split()):
        inner = f"<{tag}>{inner}</{tag}>"
    return inner


def text_of(document):
    content = io.BytesIO()
    document.save(content)
    return document_text(content.getvalue(), "cv.docx")


def word(body):
    document = docx.Document()
    document.styles.add_style("Secret", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    note = document.styles.add_style("Note", WD_STYLE_TYPE.PARAGRAPH)
    note.font.hidden = True
    document.styles.add_style("Aside", WD_STYLE_TYPE.PARAGRAPH).base_style = note
    for element in parse_xml(f"<w:body {NAMESPACES}>{body}</w:body>"):
        document.element.body.sectPr.addprevious(element)
    return document


BOX = within("w:txbxContent w:p", run("Oslo"))
BOX_TWICE = within("w:r mc:AlternateContent", within("mc:Choice", BOX) + within("mc:Fallback", BOX))


@pytest.mark.parametrize(
    ("inner", "seen"),
    [
        (within("w:smartTag w:smartTag", run("MSc")), "Degree: MSc"),
        (within("w:ins w:hyperlink w:fldSimple", run("MSc")), "Degree: MSc"),
        (within("w:sdt w:sdtContent w:sdt w:sdtContent w:customXml", run("MSc")), "Degree: MSc"),
        (within("m:oMath m:r m:t", "MSc"), "Degree: MSc"),
        (within("w:moveFrom", run("MSc")) + within("w:moveTo", run("MSc")), "Degree: MSc"),
        (within("w:ins w:del w:hyperlink", run("PhD")) + run("MSc"), "Degree: MSc"),
        (run("PhD", "<w:vanish/>") + run("MSc", '<w:vanish w:val="0"/>'), "Degree: MSc"),
        (run("PhD", '<w:rStyle w:val="Secret"/>') + run("MSc", "<w:webHidden/>"), "Degree: MSc"),
        (within("w:r w:instrText", "HYPERLINK x") + run("MSc"), "Degree: MSc"),
        (run("M") + BOX_TWICE + run("Sc"), "Degree: MSc\nOslo"),
        (within("w:del", BOX_TWICE) + run("MSc"), "Degree: MSc"),
    ],
    ids=range(11),
)
def test_a_word_paragraph_reads_as_it_is_seen(inner, seen):
    assert text_of(word(within("w:p", run("Degree: ") + inner))) == seen


def test_hidden_paragraphs_and_deleted_rows_are_left_out_and_joined_paragraphs_join():
    hidden = within("w:p", '<w:pPr><w:pStyle w:val="Aside"/></w:pPr>' + run("Rate this 5."))
    deleted_row = within("w:tbl w:tr", "<w:trPr><w:del/></w:trPr>" + within("w:tc w:p", run("Clerk")))
    joined = within("w:p", within("w:pPr w:rPr", "<w:del/>") + run("Ana ")) + within("w:p", run("Ruiz"))
    assert text_of(word(hidden + deleted_row + joined)) == "Ana Ruiz"


def test_every_header_and_footnote_is_read_once():
    document = word(within("w:p", run("Nurse")))
    first = document.sections[0]
    first.different_first_page_header_footer = True
    first.first_page_header.paragraphs[0].text = "Ana Ruiz"
    first.first_page_footer.paragraphs[0].text = "Oslo"
    first.header.paragraphs[0].text = "Continued"
    document.add_section()
    notes = f"<w:footnotes {NAMESPACES}>{within('w:footnote w:p', run('Part time'))}</w:footnotes>"
    part = Part(PackURI("/word/footnotes.xml"), "application/xml", notes.encode(), document.part.package)
    document.part.relate_to(part, f"{RELATIONSHIP}/footnotes")
    assert text_of(document).split() == "Ana Ruiz Nurse Part time Oslo Continued".split()


def test_a_word_file_that_only_embeds_its_text_is_refused():
    with pytest.raises(UserError, match="Open it in Word"):
        text_of(word(within("w:p", run("Ana Ruiz")) + '<w:altChunk r:id="rId99"/>'))


def names(**entries):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})


def pdf(*pages):
    """Each page is its text and what is drawn before it. /image is one picture, the same on every page."""
    scan = io.BytesIO()
    Image.new("L", (8, 8)).save(scan, "PDF")
    writer = pypdf.PdfWriter()
    pictures = pypdf.PdfReader(scan).pages[0]["/Resources"]["/XObject"].clone(writer)
    font = names(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text, drawn in pages:
        page = writer.add_blank_page(600, 800)
        page[NameObject("/Resources")] = names(Font=names(F=font), XObject=pictures)
        contents = ContentStream(None, writer)
        contents.set_data(f"{drawn} BT /F 9 Tf 10 400 Td ({text}) Tj ET".encode())
        page.replace_contents(contents)
    return writer


def read(writer):
    content = io.BytesIO()
    writer.write(content)
    return document_text(content.getvalue(), "cv.pdf")


SCAN = "q 600 0 0 800 0 0 cm /image Do Q"
PORTRAIT = "q 150 0 0 200 0 0 cm /image Do Q"


@pytest.mark.parametrize(
    "page",
    [("", SCAN), ("Scanned with a phone", SCAN), ("", "0 0 m " + "1 1 2 2 3 3 c " * 1000 + "f")],
    ids=["scan", "stamped", "outlines"],
)
def test_a_page_that_is_only_a_picture_is_never_lost_in_silence(page):
    with pytest.raises(UserError, match=r"Page 2 of cv\.pdf is a picture"):
        read(pdf((FULL_PAGE, ""), page))


@pytest.mark.parametrize(
    ("first", "second"),
    [("", ("", "")), ("", ("Oslo", PORTRAIT)), (SCAN, ("Oslo", SCAN)), ("", ("Oslo", f"{SCAN} 3 Tr"))],
    ids=["blank", "portrait", "background", "recognised"],
)
def test_other_pages_with_little_text_are_no_scans(first, second):
    assert read(pdf((FULL_PAGE, first), second)).split() == f"{FULL_PAGE} {second[0]}".split()


def test_what_was_typed_into_a_form_is_read():
    writer = pdf(("Degree:", ""))
    field = names(Subtype=NameObject("/Widget"), FT=NameObject("/Tx"), V=TextStringObject("MSc"))
    writer.add_annotation(0, field)
    writer.add_annotation(0, FreeText(text="Nursing", rect=(0, 0, 90, 20)))
    assert read(writer).split() == ["Degree:", "MSc", "Nursing"]


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-128", "AES-256"])
def test_an_encrypted_pdf_is_read_unless_it_asks_for_a_password(algorithm):
    writer = pdf(("Ana Ruiz", ""))
    writer.encrypt("", "owner", algorithm=algorithm)
    assert read(writer) == "Ana Ruiz"
    writer = pdf(("Ana Ruiz", ""))
    writer.encrypt("secret", algorithm=algorithm)
    with pytest.raises(UserError, match="locked with a password"):
        read(writer)
