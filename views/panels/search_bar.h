#pragma once

#include "views/state/section_state.h"

#include <QPointer>
#include <QWidget>

class QLabel;
class QLineEdit;
class QToolButton;

namespace capview {

/// Searches the section in front, totals the matches and steps through them.
class SearchBar : public QWidget {
    Q_OBJECT
public:
    explicit SearchBar(QWidget* parent = nullptr);

    /// Shows this state's search, and searches it from now on. It may be null.
    void present(SectionState* state);
    void focusField();
    void endSearch();

signals:
    /// Escape ended the search, and the focus can go back to the views.
    void dismissed();

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void search();

    QPointer<SectionState> state_;
    QLabel* result_;
    QLineEdit* field_;
    QToolButton *expression_, *previous_, *next_;
};

} // namespace capview
