"""A script in the embedded model's place, which sees begun replies."""

from dataclasses import replace

from armchair.memory.records import Token
from armchair.tools.models.backend import Backend
from armchair.tools.models.embedded.backend import Embedded
from armchair.tools.models.embedded.catalog import BASIC


class Scripted(Backend):
    capabilities = Embedded.capabilities
    abilities = BASIC

    def __init__(self, script):
        self.script, self.asked = script, []

    async def answer(self, request):
        self.asked.append(request)
        return self.script(request)


class Recognising(Scripted):
    abilities = replace(BASIC, recognises_names=True)


def yes_with_chance(yes):
    word = Token(text=" Yes" if yes > 0.5 else " No", alternatives={" Yes": yes, " No": 1 - yes})
    return {"reply": word.text, "tokens": [word]}
