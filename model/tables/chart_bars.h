#pragma once

#include "model/compare/comparison.h"

namespace capview {

enum class ChartKind { TopFunctions, Modules, Sections, AcrossDumps, Buckets };

struct Bar {
    std::string label, figure;
    double length = 0;
    Share share; ///< Gives the bar its colour.
    /// What a click on it selects: a function, a scope, or neither.
    FunctionId function = kNoFunction;
    std::optional<Scope> scope;
};

struct Chart {
    std::string title; ///< Says what the bars measure or, if there are none, what to do.
    std::vector<Bar> bars;
};

/// Whether a profile has the data for a chart.
bool hasChart(const Profile& profile, ChartKind kind);
/// `function` is the selected one, for the charts of one function; without it they show the one with most self cost.
Chart chartOf(ChartKind kind, const Slice& slice, FunctionId function);
/// The functions that changed most.
Chart chartOf(const Comparison& comparison);

} // namespace capview
