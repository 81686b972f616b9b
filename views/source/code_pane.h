#pragma once

#include "views/common/colour_scale.h"
#include "views/source/code_model.h"

#include <QTableView>

namespace capview {

class SectionState;

/// One of the Source tab's two tables: of lines, or of instructions.
class CodePane : public QTableView {
    Q_OBJECT
public:
    CodePane(SectionState& state, const QString& name);

    /// `emptyText` is what to say if there are no rows.
    void showCode(std::shared_ptr<const ShownCode> shown, const QString& emptyText = {});
    const ShownCode& shown() const { return model_.shown(); }
    const std::vector<CodeRow>& rows() const { return shown().code.rows; }

    /// Null if there is none.
    const CodeRow* current() const;
    void goTo(int row);
    /// The same, as a step that `jumpBack` takes back. That returns false if there was none in this code.
    void jumpTo(int row);
    bool jumpBack();
    /// To the next cheaper row or, with -1, the next costlier; going round.
    void stepByCost(int direction);
    /// To the next row that holds the text, in any case. `firstStep` is 0 to stay on the current one if that does.
    bool find(const QString& text, int firstStep);
    /// Marks the rows that belong to the other pane's selection, and shows the costliest of them.
    void markLinked(const std::function<bool(const CodeRow&)>& isLinked);
    bool isLinked(int row) const { return row < std::ssize(linked_) && linked_[row]; }
    /// Copies the code of the selected rows.
    void copy() const;

    /// Scrolls up or down only.
    void scrollTo(const QModelIndex& index, ScrollHint hint = EnsureVisible) override;
    void keyboardSearch(const QString& /*search*/) override {}

signals:
    void currentRowChanged();

protected:
    void paintEvent(QPaintEvent* event) override;
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

private:
    class Delegate;

    void applyLook();
    void reveal(int row);

    const SectionState& state_;
    ColourScale costScale_; ///< The section's own is one of change while it is compared.
    CodeModel model_;
    QFont codeFont_;
    QString emptyText_, sought_;
    std::vector<bool> linked_;
    std::vector<int> jumpedFrom_;
};

} // namespace capview
