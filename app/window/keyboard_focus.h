#pragma once

class QWidget;

namespace capview {

/// Gives the focus to the next or the previous control on screen, and rings a view that gets it. Qt's own order is
/// the one in which widgets were made, which for panes that come and go is no order at all.
void stepFocus(QWidget& window, bool forward);

} // namespace capview
