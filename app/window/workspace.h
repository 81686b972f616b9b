#pragma once

#include "app/window/section_pane.h"

#include <QSplitter>

#include <array>

namespace capview {

class Sidebar;

/// A loaded profile: the sidebar, and one section or two side by side.
class Workspace : public QSplitter {
    Q_OBJECT
public:
    Workspace(SharedProfile profile, const Scope& first, Settings& settings, QWidget* parent = nullptr);
    ~Workspace() override;

    const SharedProfile& profile() const { return profile_; }
    /// After a reload. Each section keeps its windows if the new profile has one of its name.
    void setProfile(SharedProfile profile);

    /// The one that the menus act on.
    SectionPane& pane() const;
    /// Shows a section in place of the active one. Its windows are made when first shown, and keep their state.
    void showScope(const Scope& scope);
    void showScopeBeside(const Scope& scope);
    bool isSideBySide() const;
    void setSideBySide(bool on);
    /// The next or the previous one in the sidebar.
    void stepSection(int direction);

    std::size_t metricIndex() const { return metric_; }
    void setMetric(std::size_t metric);
    void compareWithSection(const Scope& scope);

    bool isSidebarShown() const;
    void setSidebarShown(bool shown);
    void showDetails();
    /// Into the settings, for later windows.
    void saveLayout();

signals:
    void changed();
    void failed(const QString& message);
    void menuRequested(QPoint globalPoint);

private:
    SectionPane* paneFor(const Scope& scope);
    std::map<std::string, QSplitter*> splittersOf(SectionPane& pane);
    void activate(int side);
    /// False from a reload until the pane has caught up. The sections that it names are another profile's till then.
    bool isUpToDate(SectionPane& pane) const;

    void goTo(const Finding& finding, std::optional<std::size_t> section);

    SharedProfile profile_;
    Settings& settings_;
    std::size_t metric_;
    Sidebar* sidebar_;
    std::array<QStackedWidget*, 2> sides_{};
    int activeSide_ = 0;
};

} // namespace capview
