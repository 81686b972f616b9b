#include "app/window/live_view.h"

#include "app/window/document_page.h"
#include "app/window/main_window.h"

#include <QTabWidget>

namespace capview {

void LiveView::showGrown(const QString& path) {
    if (!std::exchange(hasOpened_, true))
        page_ = &window_.addPage(new DocumentPage({{path}}, window_.settings(), Document::Kind::Live));
    else if (page_ && !page_->document().isLoading())
        page_->document().load();
}

void LiveView::showFinished(const QString& path) {
    hasOpened_ = true;
    DocumentPage* page = std::exchange(page_, nullptr);
    if (!page || window_.tabs().indexOf(page) < 0)
        return window_.open({path});
    page->document().settleOn({path});
    window_.tabs().setCurrentWidget(page);
    page->reload();
}

void LiveView::beginRun() {
    page_ = nullptr;
    hasOpened_ = false;
}

} // namespace capview
