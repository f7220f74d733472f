"""The generated name that unrelated viewers see instead of a guest's nickname.

The word lists determine every guest's name, so any change to them renames all guests.
"""

import hashlib

ADJECTIVES = """
    Agile Alert Amber Ample Azure Bold Brave Breezy Bright Brisk Calm Cheery Civil Clever Coral Cosmic
    Cosy Crisp Dapper Daring Deft Eager Early Fancy Fleet Frosty Gentle Glad Golden Grand Happy Hardy
    Hazel Honest Humble Indigo Jade Jolly Keen Kind Lively Loyal Lucky Lunar Mellow Merry Misty Modest
    Neat Nimble Noble Plucky Polite Proud Quick Quiet Rapid Silver Snowy Solar Steady Sunny Swift Witty
""".split()  # noqa: SIM905
ANIMALS = """
    Alpaca Badger Bison Condor Crane Cricket Dolphin Dove Eagle Egret Elk Falcon Ferret Finch Fox Gazelle
    Gecko Hare Hawk Heron Ibex Ibis Iguana Impala Jaguar Jay Kestrel Koala Lark Lemur Leopard Lion
    Llama Lynx Magpie Marmot Marten Meerkat Moose Narwhal Newt Ocelot Orca Osprey Otter Owl Panda Parrot
    Pelican Penguin Plover Puffin Puma Quail Raven Robin Salmon Seal Sparrow Stork Swan Tiger Toucan Wren
""".split()  # noqa: SIM905


def generate_name(browser: str) -> str:
    """Return the name for the browser token digest `browser`. The same digest always gives the same name."""
    adjective_byte, animal_byte = hashlib.sha256(f"guest name {browser}".encode()).digest()[:2]
    return f"{ADJECTIVES[adjective_byte % len(ADJECTIVES)]} {ANIMALS[animal_byte % len(ANIMALS)]}"
