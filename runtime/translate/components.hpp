#pragma once

#include "runtime/translate/expression.hpp"

// The parts of vectors, arrays and structs.
namespace polykern::translate {

/// `object.name`: a member, or some of a vector's lanes.
Expression component(Expression object, const std::string& name);
Expression subscripted(Expression base, Expression index);

/// `(float4)(a, b, c)`, from scalars and shorter vectors.
Expression vector_literal(const Type& type, Expressions parts);

/// The indices that lead to a member, through any anonymous structs and unions. Throws Mistake if there is
/// none.
std::vector<std::size_t> path_to_member(const Type& type, const std::string& name);

}  // namespace polykern::translate
