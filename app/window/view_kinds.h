#pragma once

#include "views/state/section_state.h"

#include <span>

class QWidget;

namespace capview {

/// A view above the list, with its tab and its entry in the View menu.
struct ViewKind {
    const char* menuText; ///< Without its `&`, also the tab's title.
    const char* key;
    QWidget* (*make)(SectionState& state);
    /// Null if every profile can fill it.
    bool (*canBeFilled)(const Profile& profile) = nullptr;
    /// Whether its figures are the list's, and so may be exact where the tree is an estimate.
    bool showsList = false;

    QString title() const { return QString(menuText).remove('&'); }
    bool fits(const Profile& profile) const { return !canBeFilled || canBeFilled(profile); }
};

/// In the order of their tabs. The first is the tree.
std::span<const ViewKind> viewKinds();

} // namespace capview
