#pragma once

#include "model/analysis/code_rows.h"

#include <functional>

class QPainter;
class QPalette;

namespace capview {

/// The arrows to the left of instructions. Short jumps lie nearest to the text.
class JumpArrows {
public:
    JumpArrows() = default;
    explicit JumpArrows(const std::vector<CodeRow>& rows);

    /// The room that they take.
    int width() const;
    /// -1 if the row does not jump to another.
    int targetOf(int row) const;
    /// Those that touch the rows from `first` to `last`. The ones that start or end at `current` stand out.
    void paint(QPainter& painter, int right, int first, int last, int current,
               const std::function<int(int row)>& middleOf, const QPalette& palette) const;

private:
    struct Arrow {
        int from = 0, to = 0, lane = 0;
        bool isTaken = false;
    };

    std::vector<Arrow> arrows_;
    int lanes_ = 0;
};

} // namespace capview
