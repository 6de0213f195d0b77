"""The words that the languages and their compilers reserve."""

QUALIFIERS = frozenset(
    """const volatile static extern inline constexpr consteval constinit virtual explicit friend
    mutable register thread_local typedef typename restrict _Noreturn _Thread_local _Atomic
    __restrict __restrict__ __inline __inline__ __forceinline __extension__ __const __thread
    __volatile__ __cdecl __stdcall __fastcall _Nonnull _Nullable export""".split()
)
BUILT_IN_TYPES = frozenset(
    """void char short int long float double signed unsigned auto _Bool _Complex __int128
    __signed__ __complex__ __int64 __float128""".split()
)
CPP_TYPES = frozenset("bool wchar_t char8_t char16_t char32_t".split())
OF_HEADERS_IN_C = frozenset("bool true false wchar_t".split())  # C++ has them built in
CLASS_KEYS = frozenset("class struct union enum".split())
TYPE_OF = frozenset("decltype typeof __typeof __typeof__ __decltype".split())
# Each is followed by brackets that say nothing of what is declared.
ATTRIBUTES = frozenset(
    """__attribute__ __attribute __declspec alignas _Alignas _Pragma __pragma asm __asm __asm__
    noexcept throw explicit""".split()
)
CASTS = frozenset("static_cast dynamic_cast const_cast reinterpret_cast".split())
CONTROL = frozenset("if for while switch catch".split())
JUMPS = frozenset("return goto break continue".split())
ACCESS = frozenset("public protected private".split())
POINTERS = frozenset(["*", "&", "&&", "^", "..."])

_CPP_ONLY = frozenset(
    """class template namespace using operator new delete this throw try catch noexcept true false
    nullptr public protected private virtual explicit friend mutable typename export static_cast
    dynamic_cast const_cast reinterpret_cast typeid co_await co_return co_yield static_assert
    alignas alignof thread_local constexpr consteval constinit decltype and or not xor compl
    bitand bitor not_eq""".split()
)
_OTHERS = "else do case default sizeof _Static_assert _Alignof _Generic".split()
CPP_KEYWORDS = frozenset().union(
    *(QUALIFIERS, BUILT_IN_TYPES, CPP_TYPES, CLASS_KEYS, TYPE_OF, ATTRIBUTES, CONTROL, JUMPS),
    *(_CPP_ONLY, _OTHERS),
)
C_KEYWORDS = CPP_KEYWORDS - _CPP_ONLY - CPP_TYPES


def looks_like_a_macro(name: str) -> bool:
    return len(name) > 2 and (name.isupper() or name.startswith("__"))
