/* gcc would put the loops back in the order that suits its own guess. */
#if defined __GNUC__ && !defined __clang__ && __GNUC__ >= 8
#pragma GCC optimize("no-loop-interchange", "no-math-errno")
#endif
