"""What a model can do, whatever runs it. An embedded model's are in its catalogue entry."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Abilities:
    """The defaults are what is assumed of a model behind an endpoint."""

    reasons: bool = True  # it may think at length before it answers, and needs room for that
    plans_whole: bool = True  # it writes a whole plan, with questions and opposites, in one reply
    varies_ideas: bool = True  # told what was tried, it neither copies nor rewords that
    rates_qualities: bool = True  # as well as it answers concrete yes/no questions
    reads_at_length: bool = True  # pages of a document at once, rather than a few sentences
    confirms_deaths: bool = True  # asked if someone "has died", it says yes of the long dead
    judges_privacy: bool = True  # it tells a private question, and a class that is long dead
    recognises_names: bool = False  # it tells a name that it knows from one that is made up
