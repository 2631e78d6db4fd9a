"""One error class for each way of responding. Every message is written for the user."""


class ArmchairError(Exception):
    """Something the user can act on. The message says what happened and what to do next."""


class InputError(ArmchairError):
    """A question, option or file that cannot be used."""


class Conflict(ArmchairError):
    """What a person saw has changed since. Nothing is saved until they have seen it again."""


class EndpointError(ArmchairError):
    """The model cannot be reached or will not serve. The run stops and can be resumed."""


class LimitReached(ArmchairError):
    """The next call could pass the cap. The run stops and can be resumed with a higher one."""


class Stopped(LimitReached):
    """A person stopped the run before its limits."""


class Outage(LimitReached):
    """A source that the run cannot do without is down. It stops as at a limit, but has failed."""


class Unmeasurable(ArmchairError):
    """One hypothesis cannot be tested. It is recorded with this reason and the run goes on."""


class SourceUnavailable(ArmchairError):
    """A source cannot be asked now. Its cells stay unchecked, and the run goes on."""
