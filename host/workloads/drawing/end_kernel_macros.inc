#undef BY_PRECISION
#undef CONSTANT
#undef IS_DOUBLE
#undef GLOBAL
#undef INLINE
