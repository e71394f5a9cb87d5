// What the manual's short examples take as given. They are appended to this.
#include <iostream>
#include <polykern/polykern.hpp>
namespace pk = polykern;

const pk::Device device = pk::Runtime().device("serial");
const pk::Team team = device;
pk::Array<float> keys, references, queries, image, result;
std::size_t width, height, radius;
pk::Array<std::int64_t> order;
pk::AnyArray coefficients;

int main() {}
