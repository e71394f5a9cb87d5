// What the manual's short examples take as given. They are appended to this.
#include <iostream>
#include <polykern/polykern.hpp>
namespace pk = polykern;

const pk::Device device = pk::Runtime().device("serial");
pk::Array<float> keys, references, queries;
pk::Array<std::int64_t> order;
pk::AnyArray coefficients;

int main() {}
