#undef BY_PRECISION
#undef CONSTANT
#undef IS_DOUBLE
#undef KEEPS_LAST
#undef GLOBAL
#undef INLINE
