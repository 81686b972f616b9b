#pragma once

#include "model/analysis/colour_ranges.h"

#include <QDialog>

#include <functional>

class QAbstractButton;
class QComboBox;
class QLabel;
class QLineEdit;

namespace capview {

class RangeAxis;

/// Edits a copy of a window's ranges. Edits to the selected range wait for Change, Add or OK.
class RangeDialog : public QDialog {
    Q_OBJECT
public:
    enum class Window { Tree, List };

    RangeDialog(Window window, ColourRanges ranges, bool prunes, QWidget* parent = nullptr);

    const ColourRanges& ranges() const { return ranges_; }
    bool prunes() const;
    bool isForBothWindows() const;
    bool isNewDefault() const;

    void accept() override;

signals:
    void helpRequested();

private:
    QLayout* makeSchemeRow();
    QWidget* makeEditor();
    QLayout* makeOptions(Window window, bool prunes);

    void select(std::size_t index);
    void showPendingColour(QColor colour);
    /// Runs an edit, and shows the reason if it is refused.
    bool attempt(const std::function<void()>& edit);
    double boundIn(const QLineEdit* field, double unedited) const;
    RangeLook pendingLook() const;

    void change();
    void add();
    void remove();
    void importScheme();
    void exportScheme();

    ColourRanges ranges_;
    std::size_t selected_ = 0;
    QColor pendingColour_;

    RangeAxis* axis_;
    QComboBox* preset_ = nullptr;
    QLineEdit *above_ = nullptr, *below_ = nullptr;
    QAbstractButton *colour_ = nullptr, *blackText_ = nullptr, *whiteText_ = nullptr, *delete_ = nullptr;
    QAbstractButton *prune_ = nullptr, *bothWindows_ = nullptr, *asDefault_ = nullptr;
    QLabel* reason_;
};

} // namespace capview
