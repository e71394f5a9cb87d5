#pragma once

/// Marks what the shared library exports; everything else is hidden.
#ifndef _WIN32
#define POLYKERN_API __attribute__((visibility("default")))
#elif defined(POLYKERN_EXPORTS)
#define POLYKERN_API __declspec(dllexport)
#else
#define POLYKERN_API
#endif
