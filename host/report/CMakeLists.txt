target_sources(polykern_internal PRIVATE charts.cpp curves.cpp document.cpp findings.cpp groups.cpp html.cpp regression.cpp tables.cpp)
