"""One string, as staff type it, to an address's fields. Every word ends up in some field."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

import i18naddress  # type: ignore[import-untyped]

from tools.values.address_text import labelled_values, split_asides, without_markup
from tools.values.countries import country_code, country_name, country_of_city, folded
from tools.values.postal import Address, has_chinese
from tools.values.result import Refusal
from tools.values.text import _, all_of, joined

LABELS = {
    "address1": _("Street"),
    "address2": _("Second line"),
    "city": _("City"),
    "state": _("State"),
    "zip": _("Postcode"),
    "country": _("Country"),
}

_PARTS = {
    "address1": _("street"),
    "city": _("city"),
    "state": _("state"),
    "zip": _("postcode"),
    "country": _("country"),
}
_NEED_A_STATE = ("US", "CA", "AU")
_EVIDENT_COUNTRIES = ("US", "GB", "CA", "AU")  # a state or the postcode's shape gives these away
_CITY_STATES = ("SG", "LU", "MC", "GI")
_UNIT = re.compile(
    r"(apt|apartment|suite|ste|unit|flat|floor|fl|room|rm|building|bldg|lot|box)\.?|#\w*", re.I
)
_FLAT = re.compile(r"(?:\b(?:apt|apartment|flat)\b\.? ?#?)(\w+)", re.I)
_STATE_AND_ZIP = re.compile(r"\b([A-Za-z]{2}),? \d{5}\b")
_STREET_END = re.compile(
    r"(street|st|road|rd|avenue|ave|drive|dr|lane|ln|boulevard|blvd|way|court|ct|place|pl|highway|hwy|parkway"
    r"|pkwy|terrace|circle|close|crescent|square|broadway|trail|nw|ne|sw|se)\.?",
    re.I,
)
# These are in towns' names too ("Grove City"), so they end a street only where nothing else does.
_WEAK_STREET_END = re.compile(
    "row|grove|gardens|park|walk|hill|loop|alley|mews|plaza|parade|pike|ridge", re.I
)
_COMPASS_POINTS = ("north", "south", "east", "west")
_UK_COUNTY = re.compile(
    r".*(shire|sussex|midlands)|surrey|kent|essex|devon|cornwall|dorset|norfolk|suffolk|somerset|cumbria"
    r"|middlesex|merseyside|greater \w+",
    re.I,
)

Parts = list[list[str]]  # the words between commas or line breaks


class _Doubt(Refusal):
    """The address is all there, but contradicts itself or can be read in two ways."""

    def __init__(self, doubt: str) -> None:
        super().__init__(
            _("I am not sure of the address: {doubt}.", doubt=doubt), "Ask staff about that. Never guess."
        )


def parse_address(text: str, known: Sequence[Address] = ()) -> Address:
    """`known` are the customer's addresses. The first gives the country when nothing else does."""
    text = without_markup(text)
    for address in known:
        if _words(text) in (_words(str(address)), _words(str(address).removesuffix(address.country))):
            return address

    if text.islower():
        text = re.sub(r"(?<![\w'’])[a-z]", lambda letter: letter[0].upper(), text).replace("C/O", "c/o")
    home = (country_code(known[0].country) if known else None) or "US"
    values = labelled_values(text)
    if "city" in dict(values):
        code, fields = _read_labelled(values, home)
    elif has_chinese(text) and re.search("[省市区县路街号]", text):
        code, fields = "CN", _read_chinese(text)
    else:
        text, asides = split_asides(", ".join(value for _, value in values) or text)
        code, fields = _read_latin(text, home)
        fields["address2"] = ", ".join(filter(None, [fields["address2"], *asides]))
        _check_is_one_address(fields)

    spellings = (address.country for address in known if country_code(address.country) == code)
    return Address(**fields, country=next(spellings, country_name(code)))


def state_code(address: Address) -> str:
    """Equal for "Oregon" and "OR"."""
    return _states(country_code(address.country) or "").get(folded(address.state), address.state)


def labelled_address(fields: Mapping[str, str]) -> str:
    """The fields as a string that `parse_address` reads back with no guessing."""
    return "\n".join(f"{label}: {' '.join(fields.get(field, '').split())}" for field, label in LABELS.items())


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _incomplete(missing: Sequence[str]) -> Refusal:
    return Refusal(
        _("The address lacks {parts}.", parts=all_of(missing)),
        "Ask staff for the whole address. Never guess a part.",
    )


def _complete(fields: dict[str, str], code: str) -> dict[str, str]:
    street = f"{fields['address1']} {fields['address2']}"
    needs_postcode = "postal_code" in _format(code).required_fields and code != "CN"
    lacks = {
        _("a street"): not any(map(str.isalpha, fields["address1"] and street)),
        _("a house number"): code == "US"
        and any(map(str.isalpha, street))
        and not any(map(str.isdigit, street)),
        _("a city"): not fields["city"],
        _("a state"): code in _NEED_A_STATE and not fields["state"],
        _("a valid postcode"): needs_postcode and not fields["zip"],
    }
    if missing := [part for part, is_missing in lacks.items() if is_missing]:
        raise _incomplete(missing)
    if code in _NEED_A_STATE and not _is_in_state(fields["zip"], fields["state"], code):
        raise _Doubt(_("the postcode is not one of that state's"))
    return fields


def _is_in_state(postcode: str, state: str, code: str) -> bool:
    rules = i18naddress.get_validation_rules({"country_code": code, "country_area": state})
    # Two digits of a ZIP code are enough: the third often crosses a state line.
    alike = [f"{postcode[:2]}{digit}00" for digit in range(10)] if code == "US" else [postcode]
    return any(all(pattern.match(each) for pattern in rules.postal_code_matchers) for each in alike)


def _check_is_one_address(fields: Mapping[str, str]) -> None:
    street = f"{fields['address1']}, {fields['address2']}"
    if any(folded(state) in _states("US") for state in _STATE_AND_ZIP.findall(fields["address2"])):
        raise _Doubt(_("it seems to hold two addresses"))
    if len({flat.casefold() for flat in _FLAT.findall(street)}) > 1:
        raise _Doubt(_("it names two apartments"))
    if re.search(r"[:/()]|\d{3}", fields["city"]):
        raise _Doubt(_("I cannot tell which part is the city"))


@cache
def _format(code: str) -> i18naddress.ValidationRules:
    try:
        return i18naddress.get_validation_rules({"country_code": code})
    except ValueError:  # a territory without postal data of its own
        return i18naddress.get_validation_rules({})


@cache
def _states(code: str) -> dict[str, str]:
    return {
        folded(spelling): key
        for key, name in _format(code).country_area_choices
        for spelling in (key, name, name.removesuffix(" Sheng"))
    }


def _postcode(text: str, code: str) -> str:
    """The text as a postcode of that country, or "" when it is none."""
    candidate = re.sub(r"^[A-Z]{1,2}-(?=\d)", "", text.upper()) if code != "LV" else text.upper()
    fits = any(pattern.fullmatch(candidate) for pattern in _format(code).postal_code_matchers)
    return candidate if fits and any(map(str.isdigit, candidate)) else ""


def _read_labelled(values: Sequence[tuple[str, str]], home: str) -> tuple[str, dict[str, str]]:
    fields = dict.fromkeys(LABELS, "")
    for field, value in values:
        if fields[field] and value and field != "address2":
            raise _Doubt(_("it gives the {part} twice", part=_PARTS[field]))
        fields[field] = ", ".join(filter(None, [fields[field], value]))
    country = fields.pop("country")
    evident = (
        code
        for code in _EVIDENT_COUNTRIES
        if _postcode(fields["zip"], code) and (code == "GB" or folded(fields["state"]) in _states(code))
    )
    code = country_code(country) if country else next(evident, country_of_city(fields["city"]) or home)
    if code is None:
        raise _incomplete([_("a country that I know")])
    if code in _NEED_A_STATE:
        fields["state"] = _states(code).get(folded(fields["state"]), "")
    if fields["zip"] and _format(code).postal_code_matchers:
        fields["zip"] = _postcode(fields["zip"], code)
        if not fields["zip"]:
            raise _incomplete([_("a valid postcode")])
    return code, _complete(fields, code)


@cache
def _chinese_provinces_by_city() -> dict[str, str]:
    paths = (key.split("/") for key in i18naddress.load_validation_data("cn") if "--" not in key)
    return {path[2]: path[1] for path in paths if len(path) == 3 and not path[1].endswith("市")}


def _read_chinese(text: str) -> dict[str, str]:
    postcode = re.search(r"(?:邮编|邮政编码)?[:：\s]*(?<![\d-])(\d{6})(?![\d号室-])", text)
    rest = text.replace(postcode[0], " ", 1) if postcode else text
    rest = re.sub("(所在地区|详细地址|收货地址|地址):", " ", rest)
    separators = " \t\r\n,，、;；。"
    rest = re.sub(r"^(中国|china)|(中国|china)$", "", rest.strip(separators), flags=re.I).strip(separators)

    province = city = ""
    for name in dict(_format("CN").country_area_choices):
        short = re.sub("(省|市|(壮族|回族|维吾尔)?自治区)$", "", name)
        if found := re.match(f"{name}|{short}(?![路街市])", rest):
            province, rest = name, rest[found.end() :].lstrip(separators)
            break
    if province.endswith("市"):
        city, rest = province, rest.removeprefix(province)
    else:
        cities = _chinese_provinces_by_city()
        for name in (name for name, its_province in cities.items() if province in ("", its_province)):
            if found := re.match(f"{name}|{name.removesuffix('市')}(?![路街])", rest):
                province, city, rest = cities[name], name, rest[found.end() :]
                break
        if not city and (found := re.match(r"\w{2,10}?(市|自治州|地区|盟|县)", rest)):
            city, rest = found[0], rest[found.end() :]

    street = " ".join(re.split(f"[{separators}]+", rest.strip(separators)))
    fields = {"address1": street, "address2": "", "city": city, "state": province}
    return _complete(fields | {"zip": postcode[1] if postcode else ""}, "CN")


def _read_latin(text: str, home: str) -> tuple[str, dict[str, str]]:
    parts = [
        words for part in re.split(r"[,;，\r\n]| [-–|/] ", text.strip(" \n.。")) if (words := part.split())
    ]
    if named := _take_country(parts):
        return named, _read_as(parts, named)

    # "10115 Berlin" is in Germany, while "Berlin 06037" may well be in Connecticut.
    last = parts[-1] if parts else []
    after_postcode = re.fullmatch(r".*\d(?: [A-Za-z]{2})? (\D{3,})", " ".join(last))
    by_city = country_of_city(after_postcode[1]) if after_postcode else None
    for code in filter(None, ("IT" if _ends_as_in_italy(last) else None, *_EVIDENT_COUNTRIES, by_city)):
        try:
            return code, _read_as(parts, code)
        except _Doubt:
            raise
        except Refusal:
            continue
    try:
        return home, _read_as(parts, home)
    except Refusal as refusal:
        country = _("the USA") if home == "US" else country_name(home)
        hint = _("If it is not in {country}, add the country.", country=country)
        raise Refusal(joined([refusal.reason, hint]), refusal.advice) from None


def _ends_as_in_italy(words: Sequence[str]) -> bool:
    """A postcode, a town, and the province that the postcode is in: 20121 Milano MI."""
    ending = re.search(r"\b(\d{5}) \D+ \(?([A-Za-z]{2})\)?$", " ".join(words))
    province = _states("IT").get(folded(ending[2])) if ending else None
    return bool(ending and province and _is_in_state(ending[1], province, "IT"))


def _take_country(parts: Parts) -> str | None:
    last = parts[-1] if parts else []
    for start in range(max(len(last) - 5, 0), len(last)):
        name = " ".join(last[start:])
        code = country_code(name)
        if (
            code is None
            or any(map(str.isdigit, name))
            or (start and folded(last[start - 1]) in ("new", "south"))
        ):
            continue
        rest = [*parts[:-1], last[:start]] if start else parts[:-1]
        # "DE" and "Georgia" are states too, and "St" is São Tomé.
        doubtful = folded(name) in _states("US") or (len(folded(name)) == 2 and code not in ("US", "GB"))
        if doubtful and (start or not _split_at_postcode(rest, code)[1]):
            continue
        parts[:] = rest
        return code
    return None


def _read_as(parts: Parts, code: str) -> dict[str, str]:
    before, postcode, after = _split_at_postcode(parts, code)
    after = [part for part in after if len(part[0]) == 2 or country_code(" ".join(part)) != code]
    layout = _format(code).address_format
    if after and code not in _NEED_A_STATE and 0 <= layout.find("%Z") < layout.find("%C"):
        city_words = after.pop(0)
        province = r"\(?[A-Za-z]{2}\)?" if code == "IT" else r"\(?[A-Z]{2}\)?"
        has_province = len(city_words) > 1 and re.fullmatch(province, city_words[-1])
        state = city_words.pop().strip("()").upper() if has_province else ""
        state = state or _take_state(after, code, anywhere=True)
        city = " ".join(city_words)
    else:
        state = _take_state(before, code, anywhere=False) if code in _NEED_A_STATE else ""
        if not state and code in _NEED_A_STATE and after and len(after[0]) > 1:
            ends_in_state = folded(after[0][-1]) in _states(code)
            if ends_in_state and folded("".join(after[0])) not in _states(code):
                raise _Doubt(_("the city follows the postcode, so I need to know the country"))
        state = state or _take_state(after, code, anywhere=True) or _take_state(before, code, anywhere=False)
        city = _take_city(before)
    if not city and code in _CITY_STATES:
        city = country_name(code)

    lines = [" ".join(part) for part in (*_unit_apart(before), *after)]
    if len(lines) > 1 and re.fullmatch(r"\d+\w?", lines[1]):  # "Calle Mayor, 5"
        lines[:2] = [f"{lines[0]}, {lines[1]}"]
    elif len(lines) > 1 and re.fullmatch(r"\d+\w?", lines[0]):  # "5, rue de Rivoli"
        lines[:2] = [f"{lines[0]} {lines[1]}"]
    if code in ("US", "CA") and lines and not _starts_a_street(lines[0]):  # "Apt 7, 58 Juniper Avenue"
        lines.sort(key=lambda line: not _starts_a_street(line))
    street = {"address1": lines[0] if lines else "", "address2": ", ".join(lines[1:])}
    return _complete(street | {"city": city, "state": state, "zip": postcode}, code)


def _starts_a_street(line: str) -> bool:
    return re.match(r"\d[\d/-]*[A-Za-z]? (?!floor)|p\.? ?o\.? ?box", line, re.I) is not None


def _split_at_postcode(parts: Parts, code: str) -> tuple[Parts, str, Parts]:
    """Copies of what stands before and after the last postcode. A house or flat number is not one."""
    for index in reversed(range(len(parts))):
        words = parts[index]
        for end in range(len(words), 0, -1):
            for start in (end - 2, end - 1):
                earlier = words[start - 1] if start > 0 else ""
                numbers_a_unit = _UNIT.fullmatch(earlier) and folded(earlier) not in _states(code)  # Florida
                if start < (1 if index == 0 else 0) or numbers_a_unit:
                    continue
                if index == 0 and end == len(words) and len(parts) > 1 and len(words) <= 3:
                    continue
                if postcode := _postcode(" ".join(words[start:end]), code):
                    before, after = [*parts[:index], words[:start]], [words[end:], *parts[index + 1 :]]
                    return [list(p) for p in before if p], postcode, [list(p) for p in after if p]
    return [list(part) for part in parts], "", []


def _take_state(parts: Parts, code: str, *, anywhere: bool) -> str:
    """Removes a state from the end. A name such as "New York" with no city before it is the city."""
    if not parts:
        return ""
    last = parts[-1]
    leaves_city = anywhere or (len(parts) > 1 and _take_city([list(part) for part in parts[:-1]]))
    if code not in _NEED_A_STATE:
        name = " ".join(last)
        is_state = folded(name) in _states(code) or (code == "GB" and _UK_COUNTY.fullmatch(name))
        if code == "CN":  # a city such as Shanghai is its own province
            is_state = is_state and not _states(code)[folded(name)].endswith("市")
        return " ".join(parts.pop()) if is_state and leaves_city and (anywhere or len(parts) > 2) else ""

    for start in range(max(len(last) - 4, 0), len(last)):
        name = folded(" ".join(last[start:]))
        if state := _states(code).get(name):
            if start == 0 and len(name) > 3 and not leaves_city:
                return ""
            parts[-1:] = [last[:start]] if start else []
            return state
    return ""


def _take_city(parts: Parts) -> str:
    """Removes the city from the end. Without a comma before it, it starts where the street or unit ends."""
    if not parts:
        return ""
    words = parts[-1]
    has_street = words[0][0].isdigit() or any(map(_UNIT.fullmatch, words))
    if not has_street and (len(parts) > 1 or not any(map(_STREET_END.fullmatch, words[1:]))):
        return "" if len(words) > 1 and _STREET_END.fullmatch(words[-1]) else " ".join(parts.pop())

    cut = 0
    for index, word in enumerate(words[1:], start=1):
        is_saint = folded(word) == "st" and cut > 2  # "12 Main St St Louis"
        ends_street = _STREET_END.fullmatch(word) and cut in (0, index) and not is_saint
        is_number = any(map(str.isdigit, word)) and not re.fullmatch(r"\d+(st|nd|rd|th)", word, re.I)
        names_unit = _UNIT.fullmatch(words[index - 1]) and not any(map(str.isdigit, words[index - 1]))
        is_direction = cut == index and folded(word) in ("n", "s", "e", "w")
        names_unit = _is_floor(words[: index + 1]) or (names_unit and not _is_floor(words[:index]))
        if ends_street or is_number or names_unit or is_direction:
            cut = index + 1
    cut = cut or next((n + 1 for n in range(2, len(words)) if _WEAK_STREET_END.fullmatch(words[n])), 0)
    if cut == 0:
        return ""
    if (
        len(words) > cut + 1
        and folded(words[cut]) in _COMPASS_POINTS
        and _STREET_END.fullmatch(words[cut - 1])
    ):
        raise _Doubt(_("without a comma, the compass point could belong to the street or to the city"))
    parts[-1] = words[:cut]
    return " ".join(words[cut:])


def _is_floor(words: Sequence[str]) -> bool:
    """Whether the words end in one such as "3rd floor", which takes no number after it."""
    return re.search(r"\b\d+(st|nd|rd|th) (floor|fl)$", " ".join(words), re.I) is not None


def _unit_apart(parts: Parts) -> Parts:
    """Makes two lines of "12 Main St Apt 4"."""
    first = parts[0] if parts else []
    for index in range(2, len(first)):
        is_numbered = any(len(word) == 1 or not word.isalpha() for word in first[index : index + 2])
        is_unit = _UNIT.fullmatch(first[index]) and folded(first[index]) != "box" and is_numbered
        if is_unit or _is_floor(first[index : index + 2]):
            return [first[:index], first[index:], *parts[1:]]
    return parts
