#pragma once

#include "model/analysis/box_fields.h"
#include "model/analysis/search.h"
#include "model/compare/comparison.h"
#include "model/profile/inlining.h"
#include "views/common/colour_scale.h"
#include "views/state/selection_history.h"

#include <QFont>

#include <array>

class QPalette;

namespace capview {

struct FigureLine {
    std::string label;
    std::array<std::string, 3> values;
};

/// What a box says besides its name.
struct BoxText {
    std::string module, calls;
    FigureLine upper, lower;
    std::string share, cost; ///< The short form.
};

/// All that decides how a node looks, in the tree, the flame graph and exported pictures.
struct Scene {
    SharedSlice slice;
    std::shared_ptr<const Comparison> comparison; ///< If set, `slice` is its later side.
    std::shared_ptr<const ColourScale> scale;
    QFont font;
    ColourFields fields;
    std::optional<double> pruneBelow;
    std::shared_ptr<const Matches> matches; ///< Null while there is no search.
    Selection selection;
    bool isClassic = true;
    std::shared_ptr<const ColourScale> moduleScale; ///< If set, it colours the flame graph.

    Tone frameTone(NodeId node) const;
    Tone fillTone(NodeId node) const;
    /// By the total's share of program time, whatever `fields` say.
    Tone totalTone(NodeId node) const;
    /// The fills of the nodes from `first` on, with those that a search dims as unknown.
    void fillTones(NodeId first, std::span<Tone> tones) const;

    const ColourScale& flameScale() const { return moduleScale ? *moduleScale : *scale; }
    Tone flameTone(NodeId node) const;

    bool isDimmed(NodeId node) const { return matches && !matches->functions[slice->tree().function[node]]; }
    bool isIncomplete(NodeId node) const { return slice->tree().marks[node] & Incomplete; }
    bool isInlined(NodeId node) const {
        return capview::isInlined(slice->names(), slice->tree().function[node], slice->tree().marks[node]);
    }
    BoxText textOf(NodeId node) const;

    /// Many small calls as one are grey, however much they cost together.
    bool isLump(NodeId node) const;

private:
    Tone fillTone(const CallTree& tree, NodeId node) const;
    BoxText changeTextOf(NodeId node) const;
};

QColor dimmed(const QColor& colour, const QPalette& palette);

} // namespace capview
