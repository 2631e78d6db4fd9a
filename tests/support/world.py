"""Beasts with known traits, and a script that plans and answers about them as a model would."""

import random
import re
import string

from .endpoint import prompt_of, purpose_of

# phrase: name, question, unit, what the phrase implies
TRAITS = {
    "are heavier": ("weight", "How heavy is this beast?", "kg", "high"),
    "live longer": ("lifespan", "How long does this beast live?", "years", "high"),
    "die sooner": ("lifespan", "How long does this beast live?", "years", "low"),
    "have more spots": ("spots", "How many spots has this beast?", "spots", "high"),
    "glow": ("glows", "Does this beast glow?", "yes/no", "yes"),
    "can fly": ("flies", "Can this beast fly?", "yes/no", "yes"),
    "are fiercer": ("ferocity", "How fierce is this beast?", "rating", "high"),
    "dream more": ("dreams", "How many dreams has this beast?", "dreams", "high"),
    "have more heads": ("heads", "How many heads has this beast?", "heads", "high"),
}
PARTS = {
    "type": ["horned", "winged", "scaled", "furred", "shelled", "tusked"],
    "world region": ["hills", "marsh", "forest", "shore", "desert", "caves"],
    "date": ["ancient", "medieval", "modern"],
    "century": ["1700s", "1800s", "1900s"],
    "country": ["Ruritania", "Erewhon", "Utopia"],
}
FACTS = ["weight", "lifespan", "spots", "dreams"]
TRAITS |= {f"have a higher {t[0]}": (*t[:3], "high") for t in TRAITS.values() if t[0] in FACTS}
TRAITS["have more dreams"] = TRAITS["dream more"]


def traits(name):
    rng = random.Random(name)
    weight, glows = rng.lognormvariate(3, 1), name.startswith("Glow")
    return {
        "weight": round(weight, 2),
        "lifespan": round(5 * weight**0.3 * rng.lognormvariate(0, 0.2), 2),
        "spots": rng.randrange(50),
        "glows": glows,
        "ferocity": rng.choice([3, 4, 5] if glows else [1, 2, 3]),
        "dreams": None,
        "heads": 1,
        "flies": rng.random() < 0.1,
    }


def beast_names(seed, count=10, prefix=""):
    rng = random.Random(seed)
    return [
        prefix + "".join(rng.choices(string.ascii_lowercase, k=9)).title() + "o"
        for _ in range(count)
    ]


def entity_of(body):
    return re.search(r"^Entity: (.*)$", prompt_of(body), re.MULTILINE)[1]


def script(body):
    prompt = prompt_of(body)
    last = prompt.splitlines()[-1]
    phrases = sorted((phrase for phrase in TRAITS if phrase in last), key=last.index)
    match purpose_of(body):
        case "scope":
            name = "beast" if "beast" in last.lower() else "none"
            return {
                "plural": "beasts" if name == "beast" else name,
                "singular": name,
                "realm": "animals or plants",
            }
        case "split":
            return dict(zip(["first", "second"], phrases, strict=False))
        case "facts":
            return {"facts": [f"{name} (units)" for name in FACTS]}
        case "hypothesis":
            fields = body["response_format"]["json_schema"]["schema"]["properties"]
            causes, outcomes = fields["cause"]["enum"], fields["outcome"]["enum"]
            outcome = "lifespan" if "lifespan" in outcomes else outcomes[0]
            cause = next((cause for cause in causes if cause != outcome), outcome)
            return {"outcome": outcome, "cause": cause, "correlation": "positive"}
        case "property":
            phrase = re.findall(r'^.+ that "(.*)"$', prompt, re.MULTILINE)[-1]
            return dict(zip(["name", "question", "unit"], TRAITS[phrase], strict=False))
        case "column":
            name = TRAITS[phrases[0]][0]
            return {"column": name if f'"{name}"' in prompt.splitlines()[-2] else "none"}
        case "reading":
            return {"answer": TRAITS[phrases[0]][3]}
        case "plans" | "aim" | "qualifier" | "opposite" | "explanations" | "when" | "sort":
            return {}
        case "elsewhere":
            return {"plural": "monsters", "singular": "monster", "realm": "animals or plants"}
        case "parts":
            return {"parts": PARTS[last.rpartition(" by ")[2]]}
        case "count":
            return {"count": ["many"]}
        case "alias":
            return {"alias": []}
        case "names":
            names = beast_names(last, prefix="Glow" if "that glow" in last else "")
            return {"names": [*names, names[0].upper(), "Impostor"]}
    name = entity_of(body)
    if "own medical condition" in prompt:
        return {"value": False}
    for trait, question, _, _ in TRAITS.values():
        if question in prompt:
            return {"value": traits(name)[trait]}
    if "from 1 (" in prompt:  # the placebo
        return {"value": random.Random(prompt).randint(1, 9)}
    return {"value": name != "Impostor" and " / " not in name}


def explaining(body):
    """As a model that thinks of its own explanations, so that the library's are not tried."""
    if purpose_of(body) != "explanations":
        return script(body)
    columns = {name: (question, unit) for name, question, unit, _ in TRAITS.values()}
    return {
        "columns": [
            {"name": name, "kind": "number", "question": columns[name][0], "unit": columns[name][1]}
            for name in ("weight", "lifespan", "spots", "ferocity")
        ]
    }
