package spvbin

// ExactDivision ends the name of a specialization constant by which a compiled kernel skips the correction of
// its quotients and roots. It is false, and a runtime may set it on a device that needs none.
const ExactDivision = ".exact_division"
