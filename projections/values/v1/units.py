"""Currencies, units and scale words. A word that is not listed leaves its number bare."""

from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from projections import unicode14
from projections.values.v1.readings import BYTES, PERCENT

SECONDS, MONTHS = "seconds", "months"
CELSIUS, FAHRENHEIT = "celsius", "fahrenheit"
DAY = 86400


class Unit(NamedTuple):
    dimension: str
    # How many of the dimension's base unit it is.
    factor: Decimal


def is_money(dimension: str) -> bool:
    return dimension.startswith("money ")


def is_period(dimension: str, factor: Decimal | Fraction) -> bool:
    """Whether the unit is a day or longer."""
    return dimension == MONTHS or (dimension == SECONDS and factor >= DAY)


# Currencies that share a sign share a dimension, since "$" does not say whose dollars they are.
_CURRENCIES = {
    "$": "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP BRL dollar dollars peso pesos reais dólares 美元 ドル",
    "€": "EUR euro euros 欧元 ユーロ",
    "£": "GBP pound pounds",
    "¥": "JPY CNY RMB yen yuan 元 円",
    "₹": "INR PKR Rs rupee rupees",
    "₩": "KRW 원",
    "₽": "RUB rouble roubles ruble rubles руб рублей рубля",
    "₺": "TRY TL lira",
    "₪": "ILS shekel shekels",
    "₫": "VND",
    "฿": "THB baht",
    "₴": "UAH",
    "₦": "NGN naira",
    "₱": "PHP",
    "₿": "BTC",
    "CHF": "franc francs Franken",
    "kr": "SEK NOK DKK ISK kronor kroner",
    "zł": "PLN",
    "Kč": "CZK",
    "HUF": "",
    "ZAR": "",
    "AED": "",
    "SAR": "",
    "IDR": "Rp",
}

# Dimension, then each factor with its spellings. Words of three letters or more match in any case.
_UNITS = {
    PERCENT: {
        "1": "% percent pct Prozent procent pp",
        "0.1": "‰",
        "0.01": "bp bps",
    },
    "money $": {"0.01": "¢ cent cents"},
    "money €": {"0.01": "cent cents"},
    "money £": {"0.01": "pence"},
    SECONDS: {
        "1e-9": "ns",
        "1e-6": "µs",
        "0.001": "ms millisecond milliseconds",
        "1": "s sec secs second seconds",
        "60": "m min mins minute minutes Minuten minutos minuti минут",
        "3600": "h hr hrs hour hours Stunden heures horas часов",
        "86400": "d day days Tage Tagen jours días dias giorni dagen дней",
        "604800": "wk week weeks",
    },
    MONTHS: {"1": "month months Monate Monaten mois meses", "12": "yr yrs year years Jahre Jahren ans años"},
    "metres": {
        "1e-9": "nm",
        "1e-6": "µm",
        "0.001": "mm",
        "0.01": "cm",
        "1": "m metre metres meter meters",
        "1000": "km kilometre kilometres kilometer kilometers",
        "0.0254": "inch inches",
        "0.3048": "ft foot feet",
        "1609.344": "mi mile miles",
    },
    "grams": {
        "1e-6": "µg mcg",
        "0.001": "mg milligram milligrams",
        "1": "g gram grams",
        "1000": "kg KG Kg kgs kilo kilos kilogram kilograms",
        "1e6": "tonne tonnes",
        "28.349523125": "oz ounce ounces",
        "453.59237": "lb lbs pound pounds",
    },
    "litres": {"0.001": "ml mL", "1": "l L litre litres liter liters", "3.785411784": "gal gallon gallons"},
    BYTES: {
        "1": "byte bytes",
        "1e3": "kB KB kb kilobytes",
        "1e6": "MB mb megabytes",
        "1e9": "GB gb gigabytes",
        "1e12": "TB tb terabytes",
        "1024": "Ki KiB kB KB kb kilobytes",
        "1048576": "Mi MiB MB mb megabytes",
        "1073741824": "Gi GiB GB gb gigabytes",
        "1099511627776": "Ti TiB TB tb terabytes",
    },
    "bit rate": {"1": "bps", "1e3": "kbps", "1e6": "Mbps", "1e9": "Gbps"},
    "speed": {"1": "km/h kph kmh", "3.6": "m/s", "1.609344": "mph", "1.852": "knots"},
    "hertz": {"1": "Hz", "1e3": "kHz", "1e6": "MHz", "1e9": "GHz"},
    "watts": {"1": "W watt watts", "1e3": "kW", "1e6": "MW", "1e9": "GW"},
    "watt hours": {"1": "Wh", "1e3": "kWh", "1e6": "MWh", "1e9": "GWh"},
    "volts": {"0.001": "mV", "1": "V volt volts", "1e3": "kV"},
    "charge": {"1": "mAh", "1e3": "Ah"},
    "pascals": {"1": "Pa", "100": "hPa mbar", "1e3": "kPa", "6894.757": "psi", "133.322": "mmHg"},
    CELSIUS: {"1": "°C ℃ ° degree degrees Celsius"},
    FAHRENHEIT: {"1": "°F ℉ ° degree degrees Fahrenheit"},
    "decibels": {"1": "dB dBm"},
    "pixels": {"1": "px pixels", "1e6": "MP megapixel megapixels"},
    "calories": {"1": "kcal calories"},
}

_SCALES = {
    "1e3": "k K thousand Tsd tausend mil mille 千 тыс tys",
    "1e4": "万 萬 만",
    "1e5": "lakh lakhs",
    "1e6": "m M MM mn mln million millions Mio Millionen millón millones milhões milioni miljoen млн juta",
    "1e7": "crore crores",
    "1e8": "亿 億 억",
    "1e9": "b B bn billion billions Mrd Milliarde Milliarden milliard milliards miliardi miljard mld млрд",
    "1e12": "T tn trillion trillions",
}


def _spelling(word: str) -> str:
    return unicode14.fold(word) if len(word) > 2 else word


def _unit_table() -> dict[str, tuple[Unit, ...]]:
    money = {f"money {sign}": {"1": f"{sign} {words}"} for sign, words in _CURRENCIES.items()}
    table: dict[str, tuple[Unit, ...]] = {}
    for dimension, factors in (*money.items(), *_UNITS.items()):
        for factor, words in factors.items():
            for word in words.split():
                spelling = word if word in CURRENCY_CODES else _spelling(word)
                table[spelling] = (*table.get(spelling, ()), Unit(dimension, Decimal(factor)))
    return table


# What may stand before a number. These keep their case, or "try 3" would be Turkish money.
CURRENCY_CODES = frozenset(
    word
    for sign, words in _CURRENCIES.items()
    for word in (sign, *words.split())
    if word.isascii() and (word.isupper() or word in ("Rs", "Rp", "kr"))
)
_UNIT_TABLE = _unit_table()
_SCALE_TABLE = {_spelling(word): Decimal(size) for size, words in _SCALES.items() for word in words.split()}


def units(word: str) -> tuple[Unit, ...]:
    """What a word may mean: "m" is minutes or metres."""
    return _UNIT_TABLE.get(word) or _UNIT_TABLE.get(_spelling(word), ())


def currency(sign: str) -> tuple[Unit, ...]:
    return units(sign) or (Unit(f"money {sign}", Decimal(1)),)


def scale(word: str) -> Decimal | None:
    return _SCALE_TABLE.get(_spelling(word))
