#pragma once

#include "app/window/document.h"
#include "app/window/section_pane.h"

#include <QSplitter>

#include <array>

namespace capview {

class Sidebar;
class Timeline;

/// A loaded profile: the sidebar, and the timeline over one section or two side by side.
class Workspace : public QSplitter {
    Q_OBJECT
public:
    Workspace(SharedProfile profile, const Scope& first, Settings& settings, QWidget* parent = nullptr);
    ~Workspace() override;

    const SharedProfile& profile() const { return profile_; }
    using OtherFiles = Document::OtherFiles;
    /// After a reload. Each section keeps its state if the new profile has one of its name.
    void setProfile(SharedProfile profile, const OtherFiles& others = {});
    /// The files that any section is compared with, or would be after Undo.
    std::vector<std::vector<Source>> otherFiles() const;

    /// The one that the menus act on.
    SectionPane& pane() const;
    /// Shows a section in place of the active one, under the same range and labels. Only those on show have windows,
    /// but each keeps its state.
    void showScope(const Scope& scope);
    void showScopeBeside(const Scope& scope);
    bool isSideBySide() const;
    void setSideBySide(bool on);
    /// The next or the previous one in the sidebar.
    void stepSection(int direction);

    std::size_t metricIndex() const { return metric_; }
    void setMetric(std::size_t metric);
    /// The same, but it goes on to all threads if only others have any of that cost.
    void chooseMetric(std::size_t metric);
    void compareWithSection(const Scope& scope);

    bool isSidebarShown() const;
    void setSidebarShown(bool shown);
    void showDetails();
    Timeline& timeline() const { return *timeline_; }
    /// Into the settings, for later windows.
    void saveLayout();

signals:
    void changed();
    void failed(const QString& message);
    void menuRequested(QPoint globalPoint);

private:
    SectionState& stateFor(const Scope& scope);
    SectionPane* makePane(SectionState& state);
    void closePane(int side);
    std::map<std::string, QSplitter*> splittersOf(SectionPane& pane);
    void activate(int side);
    /// False from a reload until the pane has caught up. The sections that it names are another profile's till then.
    bool isUpToDate(SectionPane& pane) const;

    void goTo(const Finding& finding, std::optional<std::size_t> section);
    void goToCall(std::size_t section, const Span& call);

    SharedProfile profile_;
    Settings& settings_;
    std::size_t metric_;
    Sidebar* sidebar_;
    Timeline* timeline_;
    std::vector<std::unique_ptr<SectionState>> states_;
    std::array<QWidget*, 2> sides_{};
    std::array<SectionPane*, 2> panes_{}; ///< Null for a side that is not on show.
    int activeSide_ = 0;
};

} // namespace capview
