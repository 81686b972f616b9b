#include "views/panels/findings_panel.h"

#include "views/common/text.h"
#include "views/common/widgets.h"

#include <QPainter>
#include <QRegularExpression>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QTextLayout>

namespace capview {
namespace {

constexpr int kAcross = 10, kDown = 6;

/// Wraps a sentence, breaking inside a long name if it must, and returns its height.
int wrap(QTextLayout& layout, int width) {
    QTextOption option;
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    layout.setTextOption(option);
    double height = 0;
    layout.beginLayout();
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
        line.setLineWidth(width);
        line.setPosition({0, height});
        height += line.height();
    }
    layout.endLayout();
    return qRound(height);
}

/// A long name may break after its scope.
QString sentenceOf(const QModelIndex& index) {
    static const QRegularExpression scope(R"((?<=\w{12})::|::(?=\w{16}))");
    return index.data(Qt::AccessibleDescriptionRole).toString().replace(scope, "::\u200b");
}

class FindingDelegate : public QStyledItemDelegate {
public:
    explicit FindingDelegate(QListView* list) : QStyledItemDelegate(list), list_(list) {}

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        QTextLayout sentence(sentenceOf(index), option.font);
        return {0, option.fontMetrics.height() + wrap(sentence, textWidth()) + 2 * kDown};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const QPalette& palette = option.palette;
        if (option.state & (QStyle::State_MouseOver | QStyle::State_HasFocus))
            painter->fillRect(option.rect, mixed(palette.window().color(), palette.highlight().color(), 0.13));
        const QRect room = option.rect.adjusted(kAcross, kDown, -kAcross, -kDown);
        painter->setFont(bolder(option.font));
        painter->setPen(palette.text().color());
        painter->drawText(room, Qt::TextSingleLine,
                          painter->fontMetrics().elidedText(index.data().toString(), Qt::ElideRight, room.width()));
        QTextLayout sentence(sentenceOf(index), option.font);
        wrap(sentence, textWidth());
        painter->setPen(mixed(palette.text().color(), palette.placeholderText().color(), 0.7));
        sentence.draw(painter, room.topLeft() + QPoint(0, option.fontMetrics.height()));
    }

private:
    /// The same with and without a scroll bar, whose coming would otherwise change the heights that bring it.
    int textWidth() const { return list_->width() - list_->verticalScrollBar()->sizeHint().width() - kAcross * 3 / 2; }

    const QListView* list_;
};

} // namespace

FindingsPanel::FindingsPanel(QWidget* parent) : QListWidget(parent) {
    setAccessibleName("Findings");
    setFrameShape(NoFrame);
    setResizeMode(Adjust);
    setWordWrap(true);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setItemDelegate(new FindingDelegate(this));
    viewport()->setBackgroundRole(QPalette::Window);
    viewport()->setAttribute(Qt::WA_Hover);
    const auto choose = [this](const QModelIndex& index) {
        if (index.row() < std::ssize(findings_)) {
            // A copy: going to another section replaces the list.
            const auto [finding, section] = findings_[index.row()];
            emit chosen(finding, section);
        }
    };
    connect(this, &QListWidget::clicked, this, choose);
    connect(this, &QListWidget::activated, this, choose);
}

void FindingsPanel::present(const SectionState& state) {
    clear();
    findings_.clear();
    emptyText_.clear();
    const Insights* insights = state.insights();
    if (!insights)
        return;
    if (insights->findings.empty())
        emptyText_ = state.snapshot()->slice->total() == 0
                         ? "There is no cost here, and so nothing to find."
                         : toQString(whyNoFindings(*state.snapshot()->slice)) + " The list shows where the cost is.";
    for (const Finding& finding : insights->findings)
        add(finding, {});
    for (const auto& [section, finding] : insights->elsewhere)
        add(finding, section);
}

void FindingsPanel::add(const Finding& finding, std::optional<std::size_t> section) {
    findings_.emplace_back(finding, section);
    // A figure and its unit stay on one line.
    static const QRegularExpression unit(R"((\d) (%|[nµm]?s\b|(?:[KMGTP]i)?B\b))");
    (new QListWidgetItem(toQString(finding.title), this))
        ->setData(Qt::AccessibleDescriptionRole, toQString(finding.sentence).replace(unit, "\\1\u00a0\\2"));
}

void FindingsPanel::paintEvent(QPaintEvent* event) {
    QListWidget::paintEvent(event);
    if (count() > 0)
        return;
    QPainter painter(viewport());
    painter.setPen(palette().placeholderText().color());
    painter.drawText(viewport()->rect().adjusted(kAcross, kDown, -kAcross, 0), Qt::TextWordWrap, emptyText_);
}

} // namespace capview
