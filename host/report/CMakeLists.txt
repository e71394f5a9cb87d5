target_sources(polykern_internal PRIVATE charts.cpp curves.cpp document.cpp html.cpp regression.cpp tables.cpp)
