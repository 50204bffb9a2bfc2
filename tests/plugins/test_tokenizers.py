import random
import re
import sys
import unicodedata

import pytest
import regex
import Stemmer
from sklearn.feature_extraction.text import CountVectorizer

import tclf

TRICKY = (
    "aabeiIZ_19 \n\t.,'<=éÉßİıΣςσΟΔ\u0301\u0307\u0323\u0338\u0345´²½ﬁ™©ｆ，ｶﾞかー中文"
    "\u1100\u1161\u11a8가ㅠ"
    "กำั้่ক\u09c7\u09beह\u093c\u094dि"
    "\u00ad\u00a0\u200b\u200c\u200d\u200d\ufe0f\x00\x1c\x85👍👩🏽❤🇫🇷"
)


def tokenizer(spec, **params):
    return tclf.create("tokenizers", spec).set_params(**params)


def random_texts(seed, count=1500):
    rng = random.Random(seed)

    def character():
        if rng.random() < 0.9:
            return rng.choice(TRICKY)
        code = rng.randrange(rng.choice([0x250, 0x3400, 0x20000, sys.maxunicode + 1]))
        return "?" if 0xD800 <= code <= 0xDFFF else chr(code)

    return ["".join(character() for _ in range(rng.randrange(30))) for _ in range(count)]


def assert_counts_as(spec, vectorizer, texts):
    counts, vocabulary = tclf.count_terms(texts, spec)
    expected = vectorizer.fit_transform(texts)
    assert vocabulary.terms() == list(vectorizer.get_feature_names_out())
    assert (counts != expected).nnz == 0


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("I can't, snake_case 3.5", "i can t snake_case 3 5"),
        ("CAFÉ cafe\u0301 l’œuf", "café café l œuf"),
        ("Ｆｕｌｌ ﬁn ｶﾞｽ", "full fin ガス"),
        ("İstanbul I\u0307stanbul i\u0307stanbul ılık", "istanbul istanbul istanbul ılık"),
        ("ΟΔΟΣ οδος Straße STRASSE", "οδοσ οδοσ strasse strasse"),
        ("हिन्दी भाषा। क्\u200dष", "हिन्दी भाषा क्ष"),
        ("co\u00adop می\u200cروم a\u200bb \ufeffc", "coop میروم a b c"),
        ("ok👍🏽👍 ❤\ufe0f❤ 🇫🇷🇩🇪", "ok 👍🏽 👍 ❤ ❤ 🇫🇷 🇩🇪"),
        ("👩🏽\u200d💻👨\u200d👩\u200d👧 a\u200d👍", "👩🏽\u200d💻 👨\u200d👩\u200d👧 a 👍"),
        ("我爱北京，好 iPhone手机", "我爱 爱北 北京 好 iphone 手机"),
        ("コーヒーを飲む", "コー ーヒ ヒー ーを を飲 飲む"),
        ("สวัสดี ລາວ ខ្មែរ မြန်", "สวั วัส สดี ລາ າວ ខ្មែ មែរ မြန်"),
        ("한국어 \u1112\u1161\u11ab", "한국어 한"),
        ("Acme™ ©2020 don´t", "acme 2020 don t"),
        (" ... \u0301", ""),
    ],
)
def test_word(text, tokens):
    assert tokenizer("word")(text) == tokens.split()


def test_word_is_lower_cased_runs_of_word_characters_in_english_and_french():
    rng = random.Random(0)
    alphabet = "abcXYZ019_éÈàçŒœôÙ   \n\u00a0'’«»-–…!?€$%°"
    texts = ["".join(rng.choices(alphabet, k=rng.randrange(60))) for _ in range(500)]
    assert_counts_as("word", CountVectorizer(token_pattern=r"\w+"), texts)
    assert_counts_as(
        "word:punctuation=true",
        CountVectorizer(
            token_pattern=r"\w+|[^\w\s]", preprocessor=lambda text: text.lower().replace("…", "...")
        ),
        texts,
    )


def test_word_agrees_with_a_regular_expression_over_the_whole_normalised_text():
    word = tokenizer("word")
    mark = r"[\p{M}\p{Emoji_Modifier}\U000E0020-\U000E007F]"
    picture = r"[\p{Extended_Pictographic}--[©®]]"
    scripts = r"[\p{Han}\p{Hiragana}\p{Katakana}ー〆\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
    unspaced = rf"[{scripts}&&[\p{{L}}\p{{Nl}}]]"
    letter = rf"[[\p{{L}}\p{{N}}_]--{unspaced}--{picture}]"
    pattern = regex.compile(
        rf"(?V1)(?:(?P<unit>{unspaced}{mark}*))+|{letter}(?:{letter}|{mark})*"
        rf"|(?:\p{{RI}}{mark}*){{1,2}}|{picture}(?:{mark}|\u200d{mark}*{picture}?)*"
    )
    for text in random_texts(1, 4000):
        expected = []
        for match in pattern.finditer(word.normalise(text)):
            units = match.captures("unit")
            expected += list(map(str.__add__, units, units[1:])) or [match[0]]
        assert word(text) == expected, ascii(text)


@pytest.mark.parametrize("spec", ["word", "char"])
def test_composed_and_decomposed_text_give_the_same_terms(spec):
    terms = tokenizer(spec)
    for text in random_texts(2, 500):
        composed, decomposed = (unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
        assert terms(composed) == terms(decomposed) == terms(text), ascii(text)


@pytest.mark.parametrize("ngrams", [(1, 1), (1, 3), (2, 2)])
def test_sklearn_gives_the_terms_of_count_vectorizer(ngrams):
    texts, vectorizer = random_texts(3), CountVectorizer(ngram_range=ngrams)
    terms = tokenizer("sklearn", ngrams=ngrams)
    assert_counts_as(terms, vectorizer, texts)
    # By now its characters are known, which takes other branches.
    for text in texts:
        assert sorted(terms(text)) == sorted(vectorizer.build_analyzer()(text)), ascii(text)


def test_whitespace_is_str_split():
    assert_counts_as("whitespace", CountVectorizer(analyzer=str.split), random_texts(4))


@pytest.mark.parametrize("ngrams", [(2, 5), (1, 1), (4, 6)])
@pytest.mark.parametrize("analyzer", ["char", "char_wb"])
def test_char_gives_the_terms_of_count_vectorizer(analyzer, ngrams):
    char = tokenizer("char", ngrams=ngrams, within_words=analyzer == "char_wb")
    vectorizer = CountVectorizer(
        analyzer=analyzer,
        ngram_range=ngrams,
        preprocessor=lambda text: " ".join(char.normalise(text).split()),
    )
    assert_counts_as(char, vectorizer, random_texts(5, 400))


def test_char_defaults_to_two_to_five():
    assert {len(term) for term in tokenizer("char")("abcdefg")} == {2, 3, 4, 5}


def test_stem_agrees_with_snowball():
    text = "Les chanteuses chantaient, et continuèrent à CHANTER"
    expected = Stemmer.Stemmer("french").stemWords(re.findall(r"\w+", text.lower()))
    assert tokenizer("stem:language=french")(text) == expected
    assert tokenizer("stem:ngrams=2")("Running dogs barked") == ["run dog", "dog bark"]


def test_stop_words_are_normalised_and_dropped_before_stems_and_ngrams():
    assert tokenizer("word:ngrams=2", stop_words=["THE", "e\u0301"])("a the É b") == ["a b"]
    assert tokenizer("stem", stop_words=["being"])("being beings") == ["be"]
    assert tokenizer("whitespace", stop_words=["The"])("The the") == ["the"]
    assert tokenizer("char:ngrams=3", stop_words=["the"])("a The b") == ["a b"]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("stem:language=klingon", "language must be one of .*french"),
        ("word:ngrams=2-1", "ngrams must be"),
        ("word:stop_words=english", "list of words"),
        ("char:within_words=maybe", "true or false"),
    ],
)
def test_bad_parameters_are_refused(spec, message):
    with pytest.raises(tclf.InputError, match=message):
        tclf.create("tokenizers", spec)


def test_a_run_of_marks_is_cut_before_it_is_sorted():
    word = tokenizer("word")
    assert word.normalise("q" + "\u0301\u0323" * 1000) == "q" + "\u0323" * 32 + "\u0301" * 32
