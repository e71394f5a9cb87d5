#pragma once

#include <polykern/compare.hpp>
#include <polykern/error.hpp>
#include <polykern/fractal.hpp>
#include <polykern/io.hpp>
#include <polykern/knn.hpp>
#include <polykern/life.hpp>
#include <polykern/matmul.hpp>
#include <polykern/routine.hpp>
#include <polykern/runtime.hpp>
#include <polykern/shared_kernel.hpp>
#include <polykern/sht.hpp>
#include <polykern/sort.hpp>
#include <polykern/vector.hpp>
