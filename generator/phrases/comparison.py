"""Why two runs can't be compared."""

from generator.i18n import N_

PHRASES = {
    "compare.suites": N_("The runs belong to different suites."),
    "compare.incomplete": N_("One of the runs was cut short or has too many errors."),
    "compare.nothing_shared": N_("The runs share no case that was asked and checked alike."),
}
