#pragma once

namespace capview {

/// A view that the zoom commands act on.
class Zoomable {
public:
    virtual ~Zoomable() = default;

    virtual void zoomBy(double factor) = 0;
    virtual void fitToWindow() = 0;
};

} // namespace capview
