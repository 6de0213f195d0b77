"""What a side can say of an edge: it has it, lacks it, or leaves it open for a reason."""

from enum import Enum, StrEnum, auto

_XML = "XML output (GENERATE_XML = YES) for both sides would decide it"


class Certainty(Enum):
    PROVEN = auto()
    RULED_OUT = auto()


class Doubt(StrEnum):
    """Why a side leaves an edge open. Each value is the reason that users read, with its cure."""

    SCOPE_COLLAPSED = "the scope collapsed; the missing docs, or --accept-scope, would decide it"
    NAME_COLLISION = (
        "Doxygen gave two files one name; "
        "CASE_SENSE_NAMES = YES and FULL_PATH_NAMES = YES would decide it"
    )
    AMBIGUOUS_PATH = (
        "only the end of the file's path is known, and it fits several files; "
        "whole paths on both sides (FULL_PATH_NAMES = YES, one STRIP_FROM_PATH) would decide it"
    )
    PARTIAL_PATH = f"only the end of a file's path is known, and the rule matches folders; {_XML}"
    UNLISTED_FILE = f"one side does not list the file, and may not list every file; {_XML}"
    UNKNOWN_FILE = f"one side has nothing on the file's includes; {_XML}"
    PARTLY_KNOWN_FILE = f"one side has only some of the file's includes; {_XML}"
    CONDITIONAL = f"one side has only a listing, in which it is under an #if; {_XML}"
    OPEN_CONDITION = (
        "its condition depends on what the configuration does not say, such as __has_include, "
        "or on which header comes first; defining its macros there would decide it"
    )
    REDEFINED_MACRO = (
        "it depends on a macro that has changed and is too intricate to follow; "
        "declaring the configurations would decide it"
    )
    ORDER_OF_HEADERS = (
        "its lines have opposite conditions, so they meet only where a #define comes between them"
    )
    POSSIBLE = f"one side leaves it possible; {_XML}"
    MAYBE_HIDDEN = f"only a listing shows it, and \\cond may hide it from the other side; {_XML}"
    NAMELESS_EXTERNALS = f"one side does not name external headers; {_XML}"
    UNLINKABLE = f"one side may not be able to link the target; {_XML}"
    NAMESAKE = f"the other side may have the same line under another name; {_XML}"
    OTHER_INPUT = (
        "a changed INPUT, EXCLUDE or FILE_PATTERNS keeps the file from one side's docs; "
        "the same settings on both sides, or --accept-scope, would decide it"
    )
    DOCS_AND_SOURCES = (
        "one side is docs and the other plain sources, which need not have the same files; "
        "src: on both sides would decide it"
    )
    NO_LONGER_NAMED = "nothing includes the file now, and its extension is none that differ reads"
    SEVERAL_FILES = "more than one file could answer the #include; source.include would decide it"
    COMPUTED = "a macro names the header, and one side does not know its value"
    OTHER_MACROS = (
        "Doxygen had other macros on the two sides, and no listing shows the #if lines; "
        "the same PREDEFINED, or listings, on both sides would decide it"
    )
    UNREAD_FILE = (
        "it includes a file of the project that the input lacks, which may include anything; "
        "XML output with that file in INPUT and FILE_PATTERNS, or src: with it, would decide it"
    )
    LEFT_THE_DOCS = (
        "the sources may still have the file; "
        "XML output (GENERATE_XML = YES) for both sides would decide it"
    )
    MAYBE_GENERATED = "it may be generated, or outside the input"
    ANOTHER_FILE = "another header has that name, and the line may find that one now"
    RESPELLED = (
        "the header may now come by another name; "
        "having it in Doxygen's INPUT and INCLUDE_PATH on both sides would decide it"
    )


Answer = Certainty | Doubt
