// Ends the functions of one precision, so that the other can be selected.

#undef FN
#undef SCALAR
#undef SIGNED
#undef UNSIGNED
#undef K
